// A forward and the engine's end of it, joined by a network on which frames move only when the test lets them.
import { once } from 'node:events';
import { connect, createServer } from 'node:net';
import { dialLoopback, Multiplexer } from '@belay/network/forward';
import { Connection, refusals, requests, systemClock } from '@belay/wire';
import { expect, onTestFinished, test, vi } from 'vitest';
import { PortForward } from './port-forward.ts';

/** `frames[0]` are on their way to the device, and `frames[1]` to the engine. */
async function setUp({ serve = (socket) => socket.resume(), isOld = false, clock = systemClock } = {}) {
  const server = createServer((socket) => serve(socket.on('error', () => {}))).listen(0, '127.0.0.1');
  await once(server, 'listening');
  const { port } = server.address();
  const [listeners, frames] = [[], [[], []]];
  const pipe = (side) => (listener) => {
    listeners[side] = listener;
    return { send: (frame) => frames[1 - side].push(frame), close() {} };
  };
  const deliver = (side) => frames[side].splice(0).forEach(listeners[side].frame);
  const answer = async (stream) => {
    const { type } = await stream.next(requests);
    if (isOld) stream.end(refusals.unsupported());
    else if (type === 'forward') await new Multiplexer(stream, { dial: () => dialLoopback(port) }).run();
    else stream.send({ type: 'chunk', data: Buffer.alloc(30_000) });
  };
  const ends = [0, 1].map(
    (side) => new Connection(pipe(side), systemClock, { stream: (each) => answer(each).catch(() => {}), ended() {} }),
  );
  const [connection] = ends;
  const engine = { state: { state: 'connected' }, greeting: { connection }, subscribe() {}, noteActivity() {} };
  const forward = new PortForward({ engine, clock, machine: 'devbox', port, dir: '', failed() {} });
  onTestFinished(() => {
    for (const each of [forward, server, ...ends]) each.close();
  });
  const local = await forward.listen({ ports: [] });
  const dial = () => connect(local, '127.0.0.1').on('error', () => {});
  return { forward, engine, connection, frames, deliver, dial };
}

test('P2: a request reaches the server before the engine has answered anything', async () => {
  let heard = '';
  const { deliver, dial } = await setUp({ serve: (socket) => socket.on('data', (data) => (heard += data)) });
  dial().write('GET /');
  await vi.waitFor(() => {
    deliver(1);
    expect(heard).toBe('GET /');
  });
});

test('P2: connections that start together share their frames', async () => {
  let heard = 0;
  const { frames, deliver, dial } = await setUp({ serve: (socket) => socket.on('data', () => heard++) });
  const sockets = Array.from({ length: 50 }, dial);
  let sent = 0;
  const deliverUntil = (isDone) =>
    vi.waitFor(() => {
      sent += frames[1].length;
      deliver(1);
      expect(isDone()).toBe(true);
    });
  for (const socket of sockets) socket.write('.');
  await deliverUntil(() => heard === 50);
  sent = 0;
  for (const socket of sockets) socket.write('.');
  await deliverUntil(() => heard === 100);
  expect(sent).toBeLessThan(5);
});

test('T1, P2: a reply overtakes a download, of which little is in flight', async () => {
  const { connection, frames, deliver, dial } = await setUp({ serve: (socket) => socket.write(Buffer.alloc(2 ** 24)) });
  const countBytes = () => frames[0].reduce((sum, { length }) => sum + length, 0);
  dial();
  await vi.waitFor(() => {
    deliver(1);
    expect(countBytes()).toBeGreaterThan(8_000);
  });
  expect(countBytes()).toBeLessThan(32_000);

  const reply = connection.open({ type: 'status' }).next({});
  deliver(1);
  await vi.waitFor(() => expect(countBytes()).toBeGreaterThan(38_000));
  deliver(0);
  expect(await reply).toBe('unknown');
});

test('T2, P2: an idle forward has no timer, and a connection waits for the engine only so long', async () => {
  const timers = new Set();
  const after = (_, run) => {
    timers.add(run);
    return () => timers.delete(run);
  };
  const { engine, frames, dial } = await setUp({ clock: { now: Date.now, after } });
  expect([timers.size, frames]).toEqual([0, [[], []]]);

  engine.state = { state: 'reconnecting' };
  const socket = dial();
  await once(socket, 'connect');
  await vi.waitFor(() => expect(timers.size).toBe(1));
  for (const run of timers) run();
  expect((await once(socket, 'error'))[0].code).toBe('ECONNRESET');
});

test('E5: an engine that does not know the request is named as the one to update', async () => {
  const { forward, frames, deliver } = await setUp({ isOld: true });
  const refusal = forward.confirm().catch(({ message }) => message);
  deliver(1);
  await vi.waitFor(() => expect(frames[0]).not.toEqual([]));
  deliver(0);
  expect(await refusal).toBe('belay on devbox is too old to forward ports: update it there.');
});
