// The `fetch` for HTTP MCP servers. It uses the conversation's proxy and CA settings (T3), and limits message size.
import { request as httpRequest, type IncomingMessage } from 'node:http';
import { request as httpsRequest } from 'node:https';
import type { Environment } from '@belay/home';
import { routeTo } from '@belay/network';
import { MAX_MESSAGE_BYTES, MESSAGE_TOO_LONG } from '@belay/workspace/processes';
import type { FetchLike } from '@modelcontextprotocol/client';

/** `Response` does not accept a body with these statuses. */
const BODILESS = [204, 205, 304];
const REQUEST_MS = 30_000;

export function createFetch(settings: Environment): FetchLike {
  return async (input, init = {}) => {
    const url = new URL(input);
    const options = {
      ...(await routeTo(url, settings)),
      method: init.method,
      headers: { 'user-agent': 'belay', ...Object.fromEntries(new Headers(init.headers)) },
      signal: init.signal ?? undefined,
    };
    const response = await new Promise<IncomingMessage>((resolve, reject) => {
      const open = url.protocol === 'https:' ? httpsRequest : httpRequest;
      open(url, options, resolve)
        .on('error', reject)
        .end(init.body instanceof URLSearchParams ? String(init.body) : init.body);
    });
    const { statusCode: status = 0 } = response;
    const headers = Object.entries(response.headers).map(([name, value]): [string, string] => [name, String(value)]);
    if (BODILESS.includes(status)) response.resume();
    return new Response(BODILESS.includes(status) ? null : limitMessageSize(response), { status, headers });
  };
}

/** For requests that no turn can stop. The limit covers the body too. */
export function withTimeLimit(fetchFn: FetchLike, ms: number = REQUEST_MS): FetchLike {
  return (url, init) => {
    const signal = AbortSignal.timeout(ms);
    return fetchFn(url, { ...init, signal }).catch((error: unknown) => {
      throw signal.aborted ? new Error(`${new URL(url).host} did not answer within ${ms / 1000} s`) : error;
    });
  };
}

function limitMessageSize(response: IncomingMessage): ReadableStream<Uint8Array> {
  const events = response.headers['content-type']?.startsWith('text/event-stream');
  let length = 0;
  return toWebStream(response, (chunk) => {
    length = events && chunk.includes(0x0a) ? 0 : length + chunk.length;
    if (length > MAX_MESSAGE_BYTES) response.destroy(new Error(MESSAGE_TOO_LONG));
  });
}

function toWebStream(response: IncomingMessage, onChunk: (chunk: Uint8Array) => void): ReadableStream<Uint8Array> {
  const chunks: AsyncIterator<Uint8Array> = response[Symbol.asyncIterator]();
  return new ReadableStream({
    async pull(controller): Promise<void> {
      const { done, value } = await chunks.next();
      if (done) return controller.close();
      onChunk(value);
      controller.enqueue(value);
    },
    cancel: (): void => void response.destroy(),
  });
}
