// Reaching a relay through proxies and TLS, and the errors for wrong addresses and ports.

import { execFile, execFileSync } from 'node:child_process';
import { once } from 'node:events';
import { readFileSync } from 'node:fs';
import { createServer } from 'node:http';
import { type AddressInfo, connect, type Server, type Socket } from 'node:net';
import { join } from 'node:path';
import type { Duplex } from 'node:stream';
import { createServer as createTlsServer } from 'node:tls';
import { promisify } from 'node:util';
import { relayTransport } from '@belay/transports/relay';
import { systemClock } from '@belay/wire';
import { expect, onTestFinished, test } from 'vitest';
import { need } from '../programs/need.ts';
import { denoPath } from '../relays.ts';
import { openWindow, pairDevice, scratchFolder, startEngine, startOwnRelay, Window } from './fixtures.ts';

async function listen(server: Server): Promise<number> {
  server.on('connection', (socket: Socket) => socket.on('error', () => socket.destroy()).unref());
  onTestFinished(() => void server.close());
  await once(server.listen(0, '127.0.0.1'), 'listening');
  return (server.address() as AddressInfo).port;
}

function splice(local: Duplex, port: number): void {
  const remote = connect(port, '127.0.0.1').on('error', () => local.destroy());
  local.on('error', () => remote.destroy());
  local.pipe(remote).pipe(local);
}

/** Starts a proxy that requires the password `p@ss`, and tunnels every request to loopback. */
async function startProxy() {
  const tunnels: string[] = [];
  const server = createServer().on('connect', ({ url = '', headers }, stream) => {
    if (headers['proxy-authorization'] !== `Basic ${btoa('me:p@ss')}`)
      return void stream.end('HTTP/1.1 407 No\r\n\r\n');
    tunnels.push(url);
    stream.write('HTTP/1.1 200 OK\r\n\r\n');
    splice(stream, Number(url.split(':').at(-1)));
  });
  return { tunnels, address: `me:p%40ss@127.0.0.1:${await listen(server)}` };
}

async function startTlsRelay() {
  const { url } = await startOwnRelay({ token: 'token' });
  const folder = scratchFolder();
  const openssl = (args: string) => {
    const fresh = 'req -x509 -nodes -newkey ec -pkeyopt ec_paramgen_curve:P-256';
    execFileSync(need('openssl'), `${fresh} ${args}`.split(' '), { cwd: folder, stdio: 'pipe' });
  };
  openssl('-subj /CN=authority -keyout ca.key -out ca.pem');
  openssl(
    '-subj /CN=relay -keyout key.pem -out cert.pem -CA ca.pem -CAkey ca.key ' +
      '-addext basicConstraints=CA:FALSE -addext subjectAltName=DNS:localhost,IP:127.0.0.1',
  );
  const [key, cert] = ['key.pem', 'cert.pem'].map((file) => readFileSync(join(folder, file)));
  const port = await listen(createTlsServer({ key, cert }, (socket) => splice(socket, Number(new URL(url).port))));
  return { url: `https://127.0.0.1:${port}`, authority: join(folder, 'ca.pem') };
}

test.each(['HTTP_PROXY', 'https_proxy', 'ALL_PROXY'])('T3: both ends go through %s', async (variable) => {
  const [{ url }, proxy] = [await startOwnRelay(), await startProxy()];
  const env = { [variable]: proxy.address };
  const device = await pairDevice(url, await startEngine(url, { env }));
  await new Window(relayTransport({ ...device, clock: systemClock, env })).echoes('hello');
  expect(proxy.tunnels).toEqual([new URL(url).host, new URL(url).host]);
});

test('T3: NO_PROXY bypasses the proxy, and a proxy that refuses is named as the cause', async () => {
  const [{ url }, proxy] = [await startOwnRelay(), await startProxy()];
  const HTTP_PROXY = proxy.address.replace('p%40ss', 'wrong');
  expect((await startEngine(url, { env: { HTTP_PROXY, NO_PROXY: 'a, 127.0.0.1' } })).events).toEqual([{ type: 'up' }]);
  const why = { code: 'relay-unreachable', final: false, message: expect.stringContaining('the proxy answered 407') };
  expect((await startEngine(url, { env: { HTTP_PROXY } })).events).toMatchObject([{ why }]);
});

test('a dial that a proxy leaves hanging is really closed', async () => {
  const tunnels: Duplex[] = [];
  const port = await listen(createServer().on('connect', (_, stream) => tunnels.push(stream.resume())));
  const { url } = await startOwnRelay();
  const device = await pairDevice(url, await startEngine(url));
  const window = new Window(
    relayTransport({ ...device, clock: systemClock, env: { HTTP_PROXY: `127.0.0.1:${port}` } }),
  );
  await expect.poll(() => tunnels).toHaveLength(1);
  window.pipe.close();
  await expect.poll(() => tunnels[0]?.readableEnded).toBe(true);
});

test('T3: a private certificate authority is trusted only when NODE_EXTRA_CA_CERTS names it', async () => {
  const { url, authority } = await startTlsRelay();
  const why = { message: expect.stringContaining('NODE_EXTRA_CA_CERTS') };
  expect((await startEngine(url, { token: 'token' })).events).toMatchObject([{ why }]);
  const trusting = await startEngine(url, { token: 'token', env: { NODE_EXTRA_CA_CERTS: authority } });
  expect(trusting.events).toEqual([{ type: 'up' }]);
});

test.each([
  ['Node', [process.execPath]],
  ['Deno', [denoPath(), 'run', '--allow-all', '--no-lock']],
])('T3: on %s both ends work through a proxy and TLS, and leave nothing running', async (_, [program, ...args]) => {
  const [{ url, authority }, proxy] = [await startTlsRelay(), await startProxy()];
  const env = { HTTPS_PROXY: `http://${proxy.address}`, NODE_EXTRA_CA_CERTS: authority, DENO_NO_UPDATE_CHECK: '1' };
  const script = [join(import.meta.dirname, 'round-trip.ts'), url, scratchFolder()];
  const { stdout } = await promisify(execFile)(program, [...args, ...script], { env, timeout: 50_000 });
  expect(stdout).toBe('not-connected\nthere and back\n');
  expect(proxy.tunnels.length).toBeGreaterThanOrEqual(4);
});

test('an address that is not a relay is a final error, unless the device is already paired', async () => {
  const site = `http://127.0.0.1:${await listen(createServer((_, response) => response.end('Welcome!')))}`;
  const lost = await startEngine(site);
  expect(lost.events).toMatchObject([{ why: { code: 'not-a-relay', final: true } }]);
  await expect(pairDevice(site, lost)).rejects.toMatchObject({ code: 'not-a-relay', final: true });
  const { url } = await startOwnRelay();
  const { keys, machine } = await pairDevice(url, await startEngine(url));
  await openWindow({ keys, machine: { ...machine, relay: site } }).ends('not-a-relay');
});

test('T2: an engine that starts before its relay says so once, and comes up by itself', async () => {
  const first = await startOwnRelay();
  await first.close();
  const engine = await startEngine(first.url);
  await startOwnRelay({ port: Number(new URL(first.url).port) });
  await expect.poll(() => engine.events).toMatchObject([{ why: { code: 'relay-unreachable' } }, { type: 'up' }]);
});

test('losing a relay that has worked is reported as a network problem, not a wrong address', async () => {
  const relay = await startOwnRelay();
  const engine = await startEngine(relay.url);
  const transport = relayTransport({ ...(await pairDevice(relay.url, engine)), clock: systemClock });
  const first = new Window(transport);
  await first.echoes('hello');
  first.pipe.close();
  await relay.close();
  const why = { message: expect.stringMatching(/was lost \(.*\): check the network\.$/) };
  const second = new Window(transport);
  await expect.poll(() => second.ended).toMatchObject(why);
  await expect.poll(() => engine.events.at(-1)).toMatchObject({ why });
});

test('S1: a relay does not start on a port in use, nor beyond loopback without a token', async () => {
  const port = await listen(createServer());
  await expect(startOwnRelay({ port })).rejects.toMatchObject({ code: 'port-in-use', final: true });
  await expect(startOwnRelay({ host: '192.0.2.1' })).rejects.toMatchObject({ code: 'relay-needs-token' });
});
