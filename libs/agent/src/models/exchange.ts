// The `fetch` for one model call. It goes by the conversation's settings, and keeps the facts that SDKs turn into text.
import { type ClientRequest, request as httpRequest, type IncomingMessage } from 'node:http';
import { request as httpsRequest } from 'node:https';
import type { Environment } from '../agent.ts';
import { routeTo } from './route.ts';

export interface Seen {
  status?: number;
  retryAfter?: string;
  /** The start of the body, when the status is not a success. */
  body?: string;
  /** Why there was no response. */
  error?: NodeJS.ErrnoException;
  stalled?: boolean;
}

export interface Exchange {
  readonly fetch: typeof fetch;
  readonly seen: Readonly<Seen>;
  close(): void;
}

/** The SDKs add headers from process.env (organisation, project, custom ones), which is not this conversation's. */
const PASSED_HEADERS =
  /^(accept|content-type|user-agent|anthropic-(version|beta)|session[-_]id|x-session-(id|affinity))$/;
const MAX_ERROR_CHARACTERS = 16_384;

export function openExchange(settings: Environment, credentials: Record<string, string>, patienceMs: number): Exchange {
  const seen: Seen = {};
  let request: ClientRequest | undefined;
  const watchdog = setTimeout(() => {
    seen.stalled = true;
    request?.destroy(new Error('stalled'));
  }, patienceMs);

  async function send(url: URL, init: RequestInit): Promise<IncomingMessage> {
    const passed = [...new Headers(init.headers)].filter(([name]) => PASSED_HEADERS.test(name));
    const headers = { ...Object.fromEntries(passed), ...credentials };
    const route = await routeTo(url, settings);
    return new Promise((resolve, reject) => {
      const open = url.protocol === 'https:' ? httpsRequest : httpRequest;
      request = open(url, { ...route, method: init.method, headers, signal: init.signal ?? undefined }, resolve);
      request.on('error', reject).end(init.body);
    });
  }

  return {
    seen,
    async fetch(input, init = {}): Promise<Response> {
      const response = await send(new URL(String(input)), init).catch((error: Error) => {
        seen.error = error;
        throw error;
      });
      const { statusCode: status = 0, headers } = response;
      seen.status = status;
      seen.retryAfter = headers['retry-after'];
      seen.body = status === 200 ? undefined : await startOf(response);
      const body = seen.body ?? streamOf(response, () => watchdog.refresh());
      return new Response(body, { status, headers: { 'content-type': headers['content-type'] ?? 'text/plain' } });
    },
    close(): void {
      clearTimeout(watchdog);
      request?.destroy();
    },
  };
}

export function streamOf(response: IncomingMessage, onChunk: (chunk: Uint8Array) => void): ReadableStream<Uint8Array> {
  const chunks: AsyncIterator<Uint8Array> = response[Symbol.asyncIterator]();
  return new ReadableStream({
    async pull(controller): Promise<void> {
      const { done, value } = await chunks.next();
      if (done) return controller.close();
      onChunk(value);
      controller.enqueue(value);
    },
    cancel: () => void response.destroy(),
  });
}

async function startOf(response: IncomingMessage): Promise<string> {
  let text = '';
  for await (const piece of response.setEncoding('utf8')) {
    text += piece;
    if (text.length > MAX_ERROR_CHARACTERS) break;
  }
  return text;
}
