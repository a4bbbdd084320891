// Tests ordering, flow control and closing of streams that share one pipe.
import * as fc from 'fast-check';
import { expect, test } from 'vitest';
import { Connection, engineMessages, isNewer, MAX_FRAME_BYTES, refusals } from '../index.ts';

/** Two connections joined by a network of this speed and delay, on a clock that the test advances. */
function connect({ bytesPerMs = Number.POSITIVE_INFINITY, delay = 1 } = {}) {
  let now = 0;
  const due = [];
  const clock = { now: () => now, after: () => () => {} };
  const listeners = [];
  const sent = [[], []];
  const freeAt = [0, 0];
  const pipe = (side) => (listener) => {
    listeners[side] = listener;
    return {
      send(frame) {
        freeAt[side] = Math.max(freeAt[side], now) + frame.length / bytesPerMs;
        sent[side].push({ at: now, length: frame.length });
        due.push({ at: freeAt[side] + delay, run: () => listeners[1 - side].frame(frame) });
      },
      close() {},
    };
  };
  const streams = [];
  const ended = [];
  const local = new Connection(pipe(0), clock, { ended: (why) => ended.push(why) });
  const remote = new Connection(pipe(1), clock, {
    stream: (stream) => streams.push(stream),
    ended: (why) => ended.push(why),
  });
  async function pass(ms = Number.POSITIVE_INFINITY) {
    const end = now + ms;
    for (;;) {
      await new Promise(setImmediate);
      due.sort((a, b) => a.at - b.at);
      if (!due[0] || due[0].at > end) break;
      now = due[0].at;
      due.shift().run();
    }
    if (Number.isFinite(end)) now = end;
  }
  return { local, remote, streams, sent, ended, pass, clock, inject: (frame) => listeners[1].frame(frame) };
}

const chunk = (length) => ({ type: 'chunk', data: Uint8Array.from({ length }, (_, index) => index % 251) });

async function collect(stream, each = () => {}) {
  const messages = [];
  for await (const message of stream.read(engineMessages)) each(messages.push(message));
  return messages;
}

test('T1: messages of any size arrive whole and in order, in frames of under 64 KiB', async () => {
  await fc.assert(
    fc.asyncProperty(fc.array(fc.integer({ min: 0, max: 300_000 }), { minLength: 1, maxLength: 4 }), async (sizes) => {
      const { local, streams, sent, pass } = connect();
      const [first, ...rest] = sizes.map(chunk);
      const stream = local.open(first);
      for (const message of rest) stream.send(message);
      stream.end();
      await pass(1);
      const received = collect(streams[0]);
      await pass();
      const same = (await received).map(({ data }, at) => Buffer.from(data).equals(chunk(sizes[at]).data));
      expect(same).toEqual(sizes.map(() => true));
      expect(Math.max(...sent[0].map(({ length }) => length))).toBeLessThanOrEqual(MAX_FRAME_BYTES);
    }),
    { seed: 1, numRuns: 15 },
  );
});

test('T1: a stream that nobody reads stops at its credit, and holds no other stream back', async () => {
  const { local, streams, sent, pass } = connect();
  const stalled = local.open(chunk(10));
  for (let count = 0; count < 100; count++) stalled.send(chunk(50_000));
  local.open(chunk(500_000)).end();
  await pass(1);
  const other = collect(streams[1]);
  await pass();
  expect(stalled.congested).toBe(true);
  expect(await other).toHaveLength(1);
  expect(sent[0].reduce((sum, { length }) => sum + length, 0)).toBeLessThan(500_000 + 200_000);
});

test('T1: at 64 kbit/s frames are small, and conversation traffic overtakes a file', async () => {
  const { local, streams, sent, pass, clock } = connect({ bytesPerMs: 8, delay: 50 });
  const file = local.open(chunk(1));
  file.markBulk();
  file.send(chunk(2_000_000));
  await pass(100);
  void collect(streams[0]);
  await pass(20_000);
  const sentAt = clock.now();
  local.open(chunk(100));
  while (!streams[1]) await pass(10);
  expect(clock.now() - sentAt).toBeLessThan(1_000);
  expect(Math.max(...sent[0].filter(({ at }) => at > 10_000).map(({ length }) => length))).toBeLessThan(2_048);
});

test('T1: on a fast network with a long delay a file still fills most of it', async () => {
  const { local, streams, pass } = connect({ bytesPerMs: 20_000, delay: 50 });
  const file = local.open(chunk(1));
  file.markBulk();
  const megabyte = chunk(1_000_000);
  for (let count = 0; count < 60; count++) file.send(megabyte);
  let arrived = 0;
  await pass(51);
  void collect(streams[0], (count) => {
    arrived = count;
  });
  await pass(3_000);
  expect(arrived).toBeGreaterThan(40);
});

test("P2: a two-way stream's credit goes with its next message", async () => {
  const { local, streams, sent, pass } = connect();
  local.open(chunk(3_000));
  await pass();
  streams[0].markTwoWay();
  void collect(streams[0]);
  await pass();
  expect(sent[1]).toHaveLength(0);
  streams[0].send(chunk(1));
  expect(sent[1]).toHaveLength(2);
});

test('T1: a burst that has crossed without a queue goes at once the next time', async () => {
  const { local, streams, pass } = connect({ delay: 50 });
  const page = local.open(chunk(1));
  page.markBulk();
  await pass();
  void collect(streams[0]);
  page.send(chunk(370_000));
  await pass();
  page.send(chunk(370_000));
  expect(page.congested).toBe(false);
});

test('a refusal crosses with its code, its sentence and whether it is final', async () => {
  const { local, streams, pass } = connect();
  const outcome = collect(local.open(chunk(1))).catch((why) => why);
  await pass();
  streams[0].end(refusals.noConversation('abc'));
  await pass();
  expect(await outcome).toMatchObject({
    code: 'no-conversation',
    final: true,
    message: refusals.noConversation('abc').message,
  });
});

test('E5: a message or a field from a newer build is ignored', async () => {
  const { local, streams, pass } = connect();
  const stream = local.open({ type: 'hologram', colour: 'blue' });
  stream.send({ type: 'trouble', sentence: 'Known.', urgency: 3 });
  stream.end();
  await pass();
  expect(await collect(streams[0])).toEqual([{ type: 'trouble', sentence: 'Known.' }]);
});

test('garbage never throws out of a connection: at worst it ends it, retryably', async () => {
  let endings = 0;
  await fc.assert(
    fc.asyncProperty(fc.array(fc.uint8Array({ maxLength: 24 }), { maxLength: 6 }), async (frames) => {
      const { inject, streams, ended, remote } = connect();
      for (const frame of frames) inject(frame);
      endings += ended.length;
      remote.close();
      const outcomes = await Promise.all(streams.map((stream) => collect(stream).catch((why) => why)));
      for (const why of [...ended, ...outcomes.filter((each) => each instanceof Error)]) expect(why.final).toBe(false);
    }),
    { seed: 1, numRuns: 500 },
  );
  expect(endings).toBeGreaterThan(0);
});

test('E5: builds are ordered by version, and then by time', () => {
  const build = (version, time) => ({ version, time });
  expect(isNewer(build('0.10.0', 1), build('0.9.0', 2))).toBe(true);
  expect(isNewer(build('0.9.0', 2), build('0.10.0', 1))).toBe(false);
  expect(isNewer(build('1.0.0', 2), build('1.0.0', 1))).toBe(true);
  expect(isNewer(build('1.0.0', 1), build('1.0.0', 1))).toBe(false);
});
