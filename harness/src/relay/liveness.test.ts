// How windows, engines and the relay detect and handle silent connections, rival engines and slow readers.
import { once } from 'node:events';
import { setImmediate as tick } from 'node:timers/promises';
import { decodeRecords, engineUrl, MAX_ENGINE_MESSAGE_BYTES, windowUrl } from '@belay/relay/ends';
import { generateKeys, issueTicket, machineName } from '@belay/secure';
import { expect, test } from 'vitest';
import { BareSocket, frame, openWindow, startEngine, startOwnRelay, tapped } from './fixtures.ts';
import { ManualClock } from './manual-clock.ts';

test('T2: an idle window sends only the ping, and ends when it goes unanswered', async () => {
  const { tap, device } = await tapped(new ManualClock());
  const clock = new ManualClock();
  const window = openWindow(device, clock);
  await window.echoes('hello');
  tap.clear();
  clock.advance(20_000);
  await expect.poll(() => tap.messages().map(({ data }) => data)).toEqual(['ping', 'pong']);
  await window.echoes('answered');
  tap.intercept(() => []);
  clock.advance(20_000);
  expect(window.ended).toBeUndefined();
  clock.advance(10_000);
  await window.ends('relay-unreachable');
});

test('T2: a window that was parked does not wait for ever on its handshake', async () => {
  const { tap, engine, device } = await tapped();
  await engine.uplink.close();
  const clock = new ManualClock();
  const window = openWindow(device, clock);
  await expect.poll(() => window.parked).toBeDefined();
  const dropped = tap.injectFault('drop', { role: 'window' });
  await startEngine(tap.url, engine);
  await dropped;
  clock.advance(15_000);
  await window.ends('not-answering');
});

test('T2: an engine that gets no response pings, then opens a second connection', async () => {
  const clock = new ManualClock();
  const { tap, engine, device } = await tapped(clock);
  await openWindow(device).echoes('hello');
  tap.clear();
  tap.intercept(({ socket, data }) => (socket === 0 ? [] : [data]));
  engine.pipes[0]?.pipe.send(frame('into the void'));
  await tick();
  clock.advance(1_500);
  await expect.poll(() => tap.messages({ socket: 0, binary: false })).toMatchObject([{ data: 'ping' }]);
  clock.advance(1_500);
  await expect.poll(() => tap.messages({ role: 'engine' }).map(({ data }) => data)).toContain('ready');
  await openWindow(device).echoes('through the new one');
  expect(engine.pipes[0]?.ended?.final).toBe(false);
  expect(engine.events).not.toContainEqual({ type: 'down', why: expect.objectContaining({ code: 'replaced' }) });
});

test('a replaced engine leaves the name to its rival, and reclaims it when the rival leaves', async () => {
  const clock = new ManualClock();
  const { tap, engine, device } = await tapped(clock);
  const rival = await startEngine(tap.url, engine);
  await expect.poll(() => engine.events.at(-1)).toMatchObject({ why: { code: 'replaced', final: false } });
  const window = openWindow(device);
  await window.echoes('hello');
  clock.advance(15_000);
  await expect.poll(() => tap.messages().filter(({ data }) => data === 'bye replaced')).toHaveLength(2);
  await window.echoes('undisturbed');
  expect(rival.events).toEqual([{ type: 'up' }]);

  await rival.uplink.close();
  await expect
    .poll(() => {
      clock.advance(1_000);
      return engine.events.at(-1);
    })
    .toEqual({ type: 'up' });
});

test('T2: an engine that has stopped pinging counts as away', async () => {
  const clock = new ManualClock();
  const { url } = await startOwnRelay({ clock });
  const keys = await generateKeys();
  const engine = new BareSocket(engineUrl(url, machineName(keys)));
  await engine.claim(keys);
  const greeting = () => new BareSocket(windowUrl(url, machineName(keys))).greeting();
  clock.advance(60_000);
  engine.socket.send('ping');
  await expect.poll(() => engine.heard).toContain('pong');
  clock.advance(60_000);
  expect(await greeting()).toBe('here');
  clock.advance(60_000);
  expect(await greeting()).toBe('away');
});

test('T2: a window that has stopped pinging is dropped when another connects, and its engine is told', async () => {
  const clock = new ManualClock();
  const { url } = await startOwnRelay({ clock });
  const keys = await generateKeys();
  const engine = new BareSocket(engineUrl(url, machineName(keys)));
  await engine.claim(keys);
  const address = windowUrl(url, machineName(keys), await issueTicket(keys, machineName(keys), 'ab'.repeat(32)));
  const [silent, hidden] = [new BareSocket(address), new BareSocket(address)];
  await Promise.all([silent.greeting(), hidden.greeting()]);
  const ping = ({ socket }: BareSocket) => Promise.all([once(socket, 'message'), socket.send('ping')]);
  clock.advance(60_000);
  await ping(hidden);
  clock.advance(120_000);
  await ping(engine);

  expect(await new BareSocket(address).greeting()).toBe('here');
  await silent.ends('hung-up');
  expect(String((await ping(hidden))[0][0])).toBe('pong');
  await expect
    .poll(() => engine.heard.filter(Buffer.isBuffer).flatMap(decodeRecords))
    .toMatchObject([{ kind: 'close' }]);
});

test("S3: one tick's frames share relay messages, and no window fills one", async () => {
  const { tap, engine, device } = await tapped();
  const windows = Array.from({ length: 20 }, () => openWindow(device));
  await Promise.all(windows.map((window) => window.echoes('hello')));
  async function broadcast(frames: string[]) {
    tap.clear();
    for (const { pipe } of engine.pipes) for (const words of frames) pipe.send(frame(words));
    await expect.poll(() => windows.every((window) => window.frames.at(-1) === frames.at(-1))).toBe(true);
    return tap.messages({ role: 'engine', direction: 'up', binary: true }).map(({ data }) => data as Buffer);
  }
  expect(await broadcast(['a', 'b'])).toHaveLength(1);

  const messages = await broadcast([...'abcdef'].map((letter) => letter.repeat(8_000)));
  expect(messages.length).toBeLessThan(8);
  for (const message of messages) {
    expect(message.length).toBeLessThanOrEqual(MAX_ENGINE_MESSAGE_BYTES);
    const shares = Map.groupBy(decodeRecords(message) ?? [], ({ window }) => window);
    expect(Math.max(...[...shares.values()].map((records) => records.length))).toBe(2);
  }
});

test('a window that stops reading is dropped, and its engine is not', async () => {
  const { url } = await startOwnRelay();
  const keys = await generateKeys();
  const source = new BareSocket(engineUrl(url, machineName(keys)));
  await source.claim(keys);
  const stuck = new BareSocket(
    windowUrl(url, machineName(keys), await issueTicket(keys, machineName(keys), 'ab'.repeat(32))),
  );
  await stuck.greeting();
  stuck.socket.send(Buffer.alloc(65_000));
  stuck.socket.pause();
  await expect.poll(() => source.heard).toHaveLength(3);

  // A record has the same format in both directions, so the engine can send back the one that it received.
  while (source.heard.length === 3) {
    await new Promise((resolve) => source.socket.send(source.heard[2], resolve));
    await tick();
  }
  expect(decodeRecords(source.heard[3])).toMatchObject([{ kind: 'close' }]);
  expect(await new BareSocket(windowUrl(url, machineName(keys))).greeting()).toBe('here');
});
