// Opens a plain TCP connection through the environment's proxy (T3).
import { once } from 'node:events';
import http from 'node:http';
import https from 'node:https';
import type { Duplex } from 'node:stream';
import type { Environment } from '@belay/home';
import { BadProxy, chooseProxy } from './proxy.ts';
import { loadAuthorities } from './route.ts';

/** Call this only for a target that has a proxy. */
export async function openTunnel(target: URL, env: Environment, signal: AbortSignal): Promise<Duplex> {
  const proxy = chooseProxy(target, env, true);
  if (!proxy) throw new BadProxy();
  const path = `${target.hostname}:${target.port || (target.protocol === 'https:' ? 443 : 80)}`;
  const login = Buffer.from(decodeURIComponent(`${proxy.username}:${proxy.password}`)).toString('base64');
  const headers = { host: path, ...(proxy.username && { 'proxy-authorization': `Basic ${login}` }) };
  const options = { method: 'CONNECT', path, headers, signal, agent: false, ca: loadAuthorities(env) };
  const request = (proxy.protocol === 'https:' ? https : http).request(proxy.origin, options).end();
  const [{ statusCode }, socket, head] = await once(request, 'connect');
  if (statusCode === 200) {
    socket.unshift(head);
    return socket;
  }
  socket.destroy();
  throw new Error(`the machine's proxy answered ${statusCode}`);
}
