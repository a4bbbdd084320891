// Sends one HTTP request through the environment's proxy (T3). Redirects are not followed.
import http, { type IncomingMessage, type RequestOptions } from 'node:http';
import https from 'node:https';
import type { Environment } from '@belay/home';
import { isSecure } from './proxy.ts';
import { type RouteOptions, routeTo } from './route.ts';

type Options = Pick<RequestOptions, 'method' | 'headers' | 'timeout'> &
  Pick<RouteOptions, 'signal' | 'tunnel'> & { readonly body?: Uint8Array };

/** Resolves when the response's headers arrive. The caller must read or destroy the response. */
export async function sendRequest(url: URL, env: Environment, options: Options): Promise<IncomingMessage> {
  const { tunnel, body, ...requestOptions } = options;
  const route = await routeTo(url, env, { signal: options.signal, tunnel });
  return new Promise((resolve, reject) => {
    const request = (isSecure(url) ? https : http).request(url, { ...route, ...requestOptions }, resolve);
    request.on('error', reject).on('timeout', () => request.destroy(new Error('no answer')));
    request.end(body);
  });
}
