// What a hostile relay can see, and what it can achieve by tampering.
import { transportThrough, windowUrl } from '@belay/relay/ends';
import { webCipher } from '@belay/secure';
import { systemClock } from '@belay/wire';
import { describe, expect, test } from 'vitest';
import { FAULTS } from '../tap.ts';
import { BareSocket, frame, openWindow, pairDevice, tapped, Window } from './fixtures.ts';

test('S1, S2: the relay sees no frame, code or device name', async () => {
  const { tap, engine } = await tapped();
  const code = engine.uplink.mintCode();
  await openWindow(await pairDevice(tap.url, engine, code)).echoes('a secret plan');
  const seen = [...tap.requests, ...tap.messages().map(({ data }) => data.toString())].join();
  expect(seen).toContain(engine.name);
  for (const secret of ['secret plan', 'laptop', code, code.replaceAll('-', '')]) expect(seen).not.toContain(secret);
});

test("a frame costs 16 bytes on the window's socket", async () => {
  const { tap, device } = await tapped();
  const window = openWindow(device);
  await window.echoes('hello');
  tap.clear();
  await window.echoes('x'.repeat(57));
  expect(tap.messages({ role: 'window' }).map(({ data }) => data.length)).toEqual([57 + 16, 57 + 16]);
});

describe.each(['up', 'down'] as const)('S3: on the way %s', (direction) => {
  test.each(FAULTS)('%s ends the pipe retryably, and delivers nothing wrong', async (fault) => {
    const { tap, engine, device } = await tapped();
    const [window, bystander] = [openWindow(device), openWindow(device)];
    await Promise.all([window.echoes('hello'), bystander.echoes('hi')]);
    void tap.injectFault(fault, { role: 'window', direction });
    for (const words of ['one', 'two', 'three']) window.pipe.send(frame(words));
    await expect.poll(() => window.ended?.final).toBe(false);
    const heard = direction === 'down' ? window : engine.pipes.find(({ frames }) => frames.includes('hello'));
    expect(heard?.frames).toEqual(fault === 'replay' ? ['open', 'hello', 'one'] : ['open', 'hello']);
    await bystander.echoes('unharmed');
  });

  test('an altered handshake ends the pipe retryably', async () => {
    const { tap, device } = await tapped();
    void tap.injectFault('alter', { role: 'window', direction });
    const window = openWindow(device);
    await expect.poll(() => window.ended?.final).toBe(false);
    expect(window.frames).toEqual([]);
  });
});

test('S3: a replayed connection delivers only its first frame, and does not mark the device as used', async () => {
  const { tap, engine, device } = await tapped();
  tap.clear();
  await openWindow(device).echoes('run this');
  expect(engine.devices.touches).toBe(1);
  const [first, second] = tap.messages({ role: 'window', direction: 'up' });

  const replayer = new BareSocket(windowUrl(tap.url, engine.name, device.machine.ticket));
  await replayer.greeting();
  replayer.socket.send(first.data);
  await expect.poll(() => engine.pipes.length).toBe(2);
  replayer.socket.send(second.data);
  await replayer.ends('hung-up');
  expect(engine.pipes[1]?.frames).toEqual(['open']);
  expect(engine.devices.touches).toBe(1);
});

test("S4: the engine's revoked and not-paired refusals are final", async () => {
  const { engine, device } = await tapped();
  for (const row of engine.devices.rows.values()) row.revoked = true;
  await openWindow(device).ends('revoked', true);
  engine.devices.rows.clear();
  await openWindow(device).ends('not-paired', true);
  expect(engine.pipes).toEqual([]);
});

test('S4: a device revoked in the middle of its handshake gets no pipe', async () => {
  const { engine, device } = await tapped();
  let revoked = false;
  engine.devices.find = (id) => {
    const row = { id, name: 'laptop', revoked };
    revoked = true;
    return row;
  };
  await openWindow(device).ends('hung-up');
  expect(engine.pipes).toEqual([]);
});

test.each(['revoked', 'bye revoked', 'bye name-taken', Buffer.of(2), Buffer.alloc(49, 2)])(
  'S4: a relay that sends %o cannot permanently disconnect a paired device',
  async (forgery) => {
    const { tap, device } = await tapped();
    tap.intercept(({ role, direction, data }) =>
      role === 'window' && direction === 'down' && typeof data === typeof forgery ? [forgery] : [data],
    );
    const window = openWindow(device);
    await expect.poll(() => window.ended?.final).toBe(false);
  },
);

test("a browser's socket and cipher talk to the engine's, in order and to the last frame", async () => {
  const { engine, device } = await tapped();
  const window = new Window(
    transportThrough({
      ...device,
      clock: systemClock,
      cipher: webCipher,
      connect(url, listener) {
        const socket = new WebSocket(url);
        socket.binaryType = 'arraybuffer';
        socket.onmessage = ({ data }) => listener.message(typeof data === 'string' ? data : new Uint8Array(data));
        socket.onclose = () => listener.closed({ kind: 'lost', cause: 'connection lost' });
        return {
          send: (message) => socket.send(message),
          close: async () => socket.close(),
          abort: () => socket.close(),
        };
      },
    }),
  );
  const sent = Array.from({ length: 40 }, (_, n) => String(n).repeat(n % 2 ? 1 : 20_000));
  for (const words of sent) window.pipe.send(frame(words));
  await window.echoes('all');
  engine.pipes[0]?.pipe.send(frame('last'));
  engine.pipes[0]?.pipe.close();
  await window.ends('hung-up');
  expect(window.frames).toEqual(['open', ...sent, 'all', 'last']);
});
