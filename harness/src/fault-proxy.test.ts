// Checks each fault that the fault proxy simulates, since other tests rely on them.
import { randomBytes } from 'node:crypto';
import { once } from 'node:events';
import { type AddressInfo, connect, createServer, type Socket } from 'node:net';
import { buffer } from 'node:stream/consumers';
import { setTimeout as sleep } from 'node:timers/promises';
import { expect, onTestFinished, test } from 'vitest';
import { type FaultProxy, startFaultProxy } from './fault-proxy.ts';

async function proxyToEcho(): Promise<FaultProxy> {
  const server = createServer({ allowHalfOpen: true }, (socket) => socket.on('error', () => {}).pipe(socket));
  await once(server.listen(0, '127.0.0.1'), 'listening');
  const proxy = await startFaultProxy(`http://127.0.0.1:${(server.address() as AddressInfo).port}`);
  onTestFinished(() => proxy.close().then(() => void server.close()));
  return proxy;
}

function dial(proxy: FaultProxy): Socket {
  return connect(Number(new URL(proxy.url).port), '127.0.0.1').on('error', () => {});
}

async function echoMs(proxy: FaultProxy, bytes: number): Promise<number> {
  const sent = randomBytes(bytes);
  const start = performance.now();
  expect((await buffer(dial(proxy).end(sent))).equals(sent)).toBe(true);
  return performance.now() - start;
}

test('the proxy forwards and counts every byte', async () => {
  const proxy = await proxyToEcho();
  await echoMs(proxy, 50e6);
  expect(proxy.bytes).toEqual({ up: 50e6, down: 50e6 });
});

test('a delay costs a round trip for the handshake and one for the echo, and a limit holds the rate', async () => {
  const proxy = await proxyToEcho();
  proxy.delay(100);
  expect(await echoMs(proxy, 10)).toBeGreaterThan(199);
  proxy.heal();
  proxy.limit(64_000);
  expect(await echoMs(proxy, 4000)).toBeGreaterThan(490);
});

test('a stall applies backpressure to the sender, and loses nothing', async () => {
  const proxy = await proxyToEcho();
  proxy.stall();
  const socket = dial(proxy).end(Buffer.alloc(64e6));
  await sleep(200);
  expect([proxy.bytes.up, socket.writableFinished]).toEqual([0, false]);
  proxy.heal();
  expect((await buffer(socket)).length).toBe(64e6);
});

test('a forgotten connection stays silent once the network has healed', async () => {
  const proxy = await proxyToEcho();
  const socket = dial(proxy);
  socket.write('a');
  await once(socket, 'data');
  proxy.stall({ forget: true });
  proxy.heal();
  socket.write('b');
  await echoMs(proxy, 10);
  expect(proxy.bytes.up).toBe(11);
});

test('refusing leaves existing connections open, and a reset closes them', async () => {
  const proxy = await proxyToEcho();
  const old = dial(proxy);
  old.write('a');
  await once(old, 'data');
  proxy.refuse();
  await expect(buffer(dial(proxy))).rejects.toMatchObject({ code: 'ECONNRESET' });
  expect(old.destroyed).toBe(false);
  proxy.reset();
  await expect(buffer(old)).rejects.toMatchObject({ code: 'ECONNRESET' });
});
