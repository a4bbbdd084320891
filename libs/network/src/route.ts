// Builds the HTTP agent for a URL, with the environment's proxy and extra certificate authorities (T3).
import { readFileSync } from 'node:fs';
import http from 'node:http';
import https from 'node:https';
import tls from 'node:tls';
import type { Environment } from '@belay/home';
import { chooseProxy, isSecure } from './proxy.ts';

const CA_VARIABLES = ['NODE_EXTRA_CA_CERTS', 'SSL_CERT_FILE', 'DENO_CERT'];

/** Spread this into the options of an HTTP request or a WebSocket. */
export interface Route {
  readonly agent: http.Agent;
  readonly ca: string[] | undefined;
  readonly proxied: boolean;
}

export interface RouteOptions {
  /** Closes the socket to a proxy that has not answered yet. Aborting the request cannot reach that socket. */
  readonly signal?: AbortSignal;
  /** Keeps the connection open for later requests, until the agent is destroyed. */
  readonly keepAlive?: boolean;
  /** Uses CONNECT even for plain HTTP, which a WebSocket needs. Otherwise the proxy receives the request itself. */
  readonly tunnel?: boolean;
}

export async function routeTo(
  target: URL,
  env: Environment,
  { tunnel, ...options }: RouteOptions = {},
): Promise<Route> {
  const proxy = chooseProxy(target, env, tunnel);
  const ca = isSecure(target) || proxy?.protocol === 'https:' ? loadAuthorities(env) : undefined;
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

/** Undefined if the runtime's defaults are enough. They include this process's own NODE_EXTRA_CA_CERTS. */
export function loadAuthorities(env: Environment): string[] | undefined {
  const paths = new Set(CA_VARIABLES.flatMap((variable) => env[variable] || []));
  if ([...paths].every((path) => path === process.env.NODE_EXTRA_CA_CERTS)) return undefined;
  return [...tls.rootCertificates, ...[...paths].flatMap(readCertificates)];
}

function readCertificates(path: string): string[] {
  try {
    return [readFileSync(path, 'utf8')];
  } catch {
    // The runtime also ignores an unreadable file. If it was needed, the certificate error names the setting.
    return [];
  }
}
