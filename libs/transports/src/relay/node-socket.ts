// Opens WebSockets with the ws library, using the environment's proxy and extra certificate authorities.
import type { IncomingMessage } from 'node:http';
import { setImmediate } from 'node:timers/promises';
import type { Environment } from '@belay/home';
import { causeOf } from '@belay/home';
import { routeTo } from '@belay/network';
import {
  bearerHeader,
  type Connect,
  MAX_ENGINE_MESSAGE_BYTES,
  type SocketEnding,
  TOKEN_ERROR_HEADER,
} from '@belay/relay/ends';
import type WebSocket from 'ws';

/** A dead connection never confirms a close, and must not keep the process alive. */
const CLOSE_TIMEOUT_MS = 1_500;

const CAUSES: Readonly<Record<string, string>> = {
  ECONNREFUSED: 'connection refused',
  ECONNRESET: 'connection reset',
  ENOTFOUND: 'no such host',
  EAI_AGAIN: 'no answer from DNS',
  ETIMEDOUT: 'no answer',
  EHOSTUNREACH: 'no route to it',
  ENETUNREACH: 'no network',
  EPROTO: 'it does not speak TLS, so its address may need http://',
};

export function nodeSocketOpener(env: Environment, token?: string): Connect {
  const headers: Record<string, string> = token?.trim() ? { authorization: bearerHeader(token) } : {};
  return (url, listener) => {
    const abandon = new AbortController();
    const closed = Promise.withResolvers<void>();
    let socket: WebSocket | undefined;
    let reason: SocketEnding | undefined;
    const isOpen = (): boolean => socket !== undefined && socket.readyState === socket.OPEN;
    const finish = (fallback: SocketEnding): void => {
      closed.resolve();
      listener.closed(reason ?? fallback);
    };

    const open = async (): Promise<void> => {
      // Loading ws and TLS takes 20 ms, so a window first gets the chance to draw its replica.
      await setImmediate();
      const route = await routeTo(new URL(url), env, { signal: abandon.signal, tunnel: true });
      route.agent.on('proxyConnect', ({ statusCode }) => {
        if (statusCode !== 200) reason ??= { kind: 'lost', cause: `the proxy answered ${statusCode}` };
      });
      const { WebSocket } = await import('ws');
      abandon.signal.throwIfAborted();
      const limits = { perMessageDeflate: false, maxPayload: MAX_ENGINE_MESSAGE_BYTES, closeTimeout: CLOSE_TIMEOUT_MS };
      // ws sets TCP_NODELAY itself.
      socket = new WebSocket(url, { ...route, ...limits, headers });
      socket.on('message', (data: Buffer<ArrayBuffer>, binary) => listener.message(binary ? data : data.toString()));
      socket.on('unexpected-response', (_, response) => {
        reason ??= classifyResponse(response);
        socket?.terminate();
      });
      socket.on('error', (error) => {
        reason ??= classifyError(error, route.proxied);
      });
      socket.on('close', () => finish({ kind: 'lost', cause: 'connection lost' }));
    };
    open().catch((error) => finish(classifyError(error, false)));

    return {
      send(message) {
        if (isOpen()) socket?.send(message);
      },
      backlog: () => socket?.bufferedAmount ?? 0,
      close() {
        if (!isOpen()) abandon.abort();
        socket?.close(1000);
        return closed.promise;
      },
      abort() {
        abandon.abort();
        socket?.terminate();
      },
    };
  };
}

function classifyResponse({ statusCode = 0, headers }: IncomingMessage): SocketEnding {
  const code = headers[TOKEN_ERROR_HEADER];
  if (typeof code === 'string') return { kind: 'relay-message', code };
  const temporary = statusCode >= 500 || statusCode === 408 || statusCode === 429;
  return temporary ? { kind: 'lost', cause: `it answered ${statusCode}` } : { kind: 'not-a-relay' };
}

function classifyError(error: unknown, proxied: boolean): SocketEnding {
  const code = causeOf(error);
  if (code.startsWith('HPE_')) return { kind: 'not-a-relay' };
  const untrusted = /SELF_SIGNED|UNABLE_TO_(VERIFY|GET_ISSUER)/.test(code);
  const cause = untrusted
    ? 'its certificate is not trusted; add its authority with NODE_EXTRA_CA_CERTS'
    : (CAUSES[code] ?? code);
  return { kind: 'lost', cause: proxied ? `through the proxy, ${cause}` : cause };
}
