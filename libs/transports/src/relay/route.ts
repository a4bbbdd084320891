// The way out to a host: through the environment's proxy, and with its extra certificate authorities (T3).
import { readFileSync } from 'node:fs';
import type { RequestOptions } from 'node:https';
import tls from 'node:tls';
import { type Environment, proxyFor } from './proxy.ts';

export async function routeTo(
  target: URL,
  env: Environment,
  signal: AbortSignal,
  proxyRefused: (status: number) => void,
): Promise<Pick<RequestOptions, 'agent' | 'ca'>> {
  const trust = extraAuthorities(env);
  const proxy = proxyFor(target, env);
  if (!proxy) return trust;
  const { HttpsProxyAgent } = await import('https-proxy-agent');
  // Until the proxy answers, its socket is the agent's alone, and only the signal can close it.
  const agent = new HttpsProxyAgent(proxy, { ...trust, signal });
  agent.on('proxyConnect', ({ statusCode }) => statusCode === 200 || proxyRefused(statusCode));
  return { ...trust, agent };
}

/** The runtime reads this setting once, as it starts, and an engine may have started before `serve` brought one. */
function extraAuthorities({ NODE_EXTRA_CA_CERTS: path }: Environment): { ca?: string[] } {
  if (!path || path === process.env.NODE_EXTRA_CA_CERTS) return {};
  try {
    return { ca: [...tls.rootCertificates, readFileSync(path, 'utf8')] };
  } catch {
    // As the runtime does. If the file was needed, the untrusted certificate names the setting.
    return {};
  }
}
