// What is typed on the engine's own machine reaches local windows at once, and windows behind a relay on the beat.
import { setImmediate } from 'node:timers/promises';
import { Draft } from '@belay/conversation';
import { BEAT_MS } from '@belay/wire';
import { afterEach, beforeEach, expect, test, vi } from 'vitest';
import { CONVERSATION, startEngine } from '../rpc/test-engine.ts';
import { collect, greet, openWindow } from '../rpc/test-window.ts';

beforeEach(() => void vi.useFakeTimers({ toFake: ['setTimeout', 'clearTimeout', 'Date'], now: 1000 * BEAT_MS }));
afterEach(() => void vi.useRealTimers());

async function pass(ms) {
  await setImmediate();
  vi.advanceTimersByTime(ms);
  await setImmediate();
}

async function connectAll() {
  const { connect } = startEngine();
  return Promise.all(['local', 'local', 'relay'].map((via) => greet(connect(via))));
}

test('T4: a draft waits for the beat only behind a relay, and not once it is sent or its window has left', async () => {
  const [typist, ...others] = await Promise.all((await connectAll()).map((each) => openWindow(each)));
  const [near, far] = others.map(({ stream }) => collect(stream, 'draft'));
  const [first, second] = [new Draft('first'), new Draft('second')];
  for (let keys = 1; keys <= 30; keys++) {
    typist.type(first, 'x'.repeat(keys));
    await pass(BEAT_MS / 10);
    expect([near.length, far.length]).toEqual([keys, Math.floor(keys / 10)]);
  }
  typist.type(first, '');
  await pass(0);
  expect(far.at(-1)).toMatchObject({ id: 'first', empty: true });
  typist.type(second, 'left behind');
  typist.stream.end();
  await pass(0);
  expect(far.at(-1)).toMatchObject({ id: 'second', empty: false });
});

test('T4: so does a review comment, of which only the newest revision goes', async () => {
  const [typist, ...others] = (await connectAll()).map((each) =>
    each.open({ type: 'comments', conversation: CONVERSATION }),
  );
  const [near, far] = others.map((stream) => collect(stream, 'comment'));
  await pass(0);
  for (let revision = 0; revision < 20; revision++) {
    const comment = { id: 'a', revision, at: 0, path: 'a.ts', side: 'new', line: 1, quote: '', text: `${revision}` };
    typist.send({ type: 'comment', comment });
    await pass(BEAT_MS / 10);
    expect(near).toHaveLength(revision + 1);
  }
  expect(far.map(({ comment }) => comment.text)).toEqual(['9', '19']);
});
