// The `fetch` for an HTTP server. It goes by the conversation's proxies and authorities (T3), and bounds each message.
import { request as httpRequest, type IncomingMessage } from 'node:http';
import { request as httpsRequest } from 'node:https';
import type { Environment } from '@belay/home';
import { routeTo } from '@belay/network';
import { MAX_MESSAGE_BYTES, TOO_LONG } from '@belay/workspace/processes';
import type { FetchLike } from '@modelcontextprotocol/client';
import { streamOf } from '../models/exchange.ts';

/** `Response` refuses a body with these. */
const BODILESS = [204, 205, 304];

export function fetchFor(settings: Environment): FetchLike {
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
      open(url, options, resolve).on('error', reject).end(init.body);
    });
    const { statusCode: status = 0 } = response;
    const headers = Object.entries(response.headers).map(([name, value]): [string, string] => [name, String(value)]);
    if (BODILESS.includes(status)) response.resume();
    return new Response(BODILESS.includes(status) ? null : bounded(response), { status, headers });
  };
}

function bounded(response: IncomingMessage): ReadableStream<Uint8Array> {
  const events = response.headers['content-type']?.startsWith('text/event-stream');
  let length = 0;
  return streamOf(response, (chunk) => {
    length = events && chunk.includes(0x0a) ? 0 : length + chunk.length;
    if (length > MAX_MESSAGE_BYTES) response.destroy(new Error(TOO_LONG));
  });
}
