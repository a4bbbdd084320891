// Sends one HTTPS POST through the environment's proxy (T3). It follows no redirects and ignores the response body.
import { request } from 'node:https';
import type { Environment } from '@belay/home';
import { routeTo } from './route.ts';

const TIMEOUT_MS = 20_000;

/** Resolves with the HTTP status code. */
export async function post(
  url: URL,
  headers: Record<string, string>,
  body: Uint8Array,
  env: Environment,
): Promise<number> {
  const signal = AbortSignal.timeout(TIMEOUT_MS);
  const route = await routeTo(url, env, { signal, tunnel: true });
  return new Promise((resolve, reject) => {
    request(url, { ...route, method: 'POST', headers, signal }, (response) => {
      resolve(response.statusCode ?? 0);
      response.destroy();
    })
      .on('error', reject)
      .end(body);
  });
}
