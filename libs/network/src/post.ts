// Sends one HTTPS POST through the environment's proxy (T3). It follows no redirects and ignores the response body.
import type { Environment } from '@belay/home';
import { sendRequest } from './request.ts';

const TIMEOUT_MS = 20_000;

/** Resolves with the HTTP status code. */
export async function post(
  url: URL,
  headers: Record<string, string>,
  body: Uint8Array,
  env: Environment,
): Promise<number> {
  if (url.protocol !== 'https:') throw new Error('the address must start with https://');
  const signal = AbortSignal.timeout(TIMEOUT_MS);
  const response = await sendRequest(url, env, { method: 'POST', headers, body, signal, tunnel: true });
  response.destroy();
  return response.statusCode ?? 0;
}
