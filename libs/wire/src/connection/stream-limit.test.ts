// Tests opening more streams than a connection carries at once.
import { setImmediate } from 'node:timers/promises';
import { expect, test } from 'vitest';
import { Connection, engineMessages, refusals, systemClock } from '../index.ts';
import { MAX_STREAMS } from './stream-limit.ts';

/** Connects to a peer that records each stream that reaches it, and leaves the stream open. */
function connect() {
  const listeners = [];
  const pipe = (side) => (listener) => {
    listeners[side] = listener;
    return { send: (frame) => queueMicrotask(() => listeners[1 - side].frame(frame)), close() {} };
  };
  const arrived = [];
  const ended = [];
  const local = new Connection(pipe(0), systemClock, { ended: (why) => ended.push(why) });
  new Connection(pipe(1), systemClock, { stream: (stream) => arrived.push(stream), ended: (why) => ended.push(why) });
  const open = (type, count = 1) => Array.from({ length: count }, () => local.open({ type }));
  return { local, open, arrived, ended };
}

test('T1: streams past the limit wait, and each is answered in its turn', async () => {
  const { local, arrived, ended } = connect();
  const sentences = Array.from({ length: 500 }, (_, index) => `${index}`);
  const answers = sentences.map((sentence) => local.open({ type: 'trouble', sentence }).next(engineMessages));
  const order = [];
  for (await setImmediate(); arrived.length > 0; await setImmediate()) {
    expect(arrived.length).toBeLessThanOrEqual(MAX_STREAMS);
    for (const stream of arrived.splice(0)) {
      const request = await stream.next(engineMessages);
      order.push(request.sentence);
      stream.send(request);
      stream.end();
    }
  }
  expect(ended).toEqual([]);
  expect(order).toEqual(sentences);
  expect((await Promise.all(answers)).map(({ sentence }) => sentence)).toEqual(sentences);
});

test.each([
  ['blob', 'open', 'download'],
  ['open', 'download', 'blob'],
  ['download', 'blob', 'watch'],
])('T1: %s is not held back by any number of %s and %s that never end', async (type, ...others) => {
  const { open, arrived, ended } = connect();
  for (const other of others) open(other, 100);
  await setImmediate();
  arrived.length = 0;
  open(type, 20);
  let served = 0;
  for (await setImmediate(); arrived.length > 0; await setImmediate()) {
    for (const stream of arrived.splice(0)) {
      served++;
      stream.end();
    }
  }
  expect([served, ended]).toEqual([20, []]);
});

test('a waiting stream that is given up never reaches the peer, and the rest end with the connection', async () => {
  const { local, open, arrived, ended } = connect();
  const streams = open('blob', 100);
  await setImmediate();
  const started = arrived.length;
  for (const stream of streams.slice(started, -2)) stream.end(refusals.interrupted());
  streams[0].end();
  await setImmediate();
  expect([arrived.length, ended]).toEqual([started + 1, []]);
  local.close(refusals.lost());
  await expect(streams.at(-1).next(engineMessages)).rejects.toMatchObject({ code: 'lost' });
});
