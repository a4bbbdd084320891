// The way out to a host: through the environment's proxy, and with its extra certificate authorities (T3).
import { readFileSync } from 'node:fs';
import http from 'node:http';
import https from 'node:https';
import tls from 'node:tls';
import type { Environment } from '@belay/home';
import { isSecure, proxyFor } from './proxy.ts';

const CA_VARIABLES = ['NODE_EXTRA_CA_CERTS', 'SSL_CERT_FILE', 'DENO_CERT'];

/** To spread into the options of a request or a WebSocket. */
export interface Route {
  readonly agent: http.Agent;
  readonly ca: string[] | undefined;
  readonly proxied: boolean;
}

export interface RouteOptions {
  /** Until a proxy answers, its socket is the agent's alone, and only this can close it. */
  readonly signal?: AbortSignal;
  /** The connection stays open for another request, until the agent is destroyed. */
  readonly keepAlive?: boolean;
  /** Without it, a plain request is handed to a proxy whole. A WebSocket needs it. */
  readonly tunnel?: boolean;
}

export async function routeTo(
  target: URL,
  env: Environment,
  { tunnel, ...options }: RouteOptions = {},
): Promise<Route> {
  const proxy = proxyFor(target, env, tunnel);
  const ca = isSecure(target) || proxy?.protocol === 'https:' ? authorities(env) : undefined;
  if (!proxy) {
    const { Agent } = isSecure(target) ? https : http;
    return { agent: new Agent({ keepAlive: options.keepAlive }), ca, proxied: false };
  }
  if (!isSecure(target) && !tunnel) {
    const { HttpProxyAgent } = await import('http-proxy-agent');
    return { agent: new HttpProxyAgent(proxy, { ...options, ca }), ca, proxied: true };
  }
  const { HttpsProxyAgent } = await import('https-proxy-agent');
  return { agent: new HttpsProxyAgent(proxy, { ...options, ca }), ca, proxied: true };
}

/** Undefined where the runtime's own will do: it read NODE_EXTRA_CA_CERTS as it started, from its own environment. */
function authorities(env: Environment): string[] | undefined {
  const paths = new Set(CA_VARIABLES.flatMap((variable) => env[variable] || []));
  if ([...paths].every((path) => path === process.env.NODE_EXTRA_CA_CERTS)) return undefined;
  return [...tls.rootCertificates, ...[...paths].flatMap(certificatesIn)];
}

function certificatesIn(path: string): string[] {
  try {
    return [readFileSync(path, 'utf8')];
  } catch {
    // As the runtime does. If the file was needed, the untrusted certificate names the setting.
    return [];
  }
}
