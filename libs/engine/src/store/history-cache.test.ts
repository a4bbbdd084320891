// A cached history reads the same as the stored one.
import { systemClock } from '@belay/wire';
import { expect, onTestFinished, test } from 'vitest';
import { Store } from './store.ts';

function createHistory(...texts) {
  const store = Store.open(':memory:', systemClock);
  onTestFinished(() => store.close());
  const conversation = store.conversation(store.create('one', '/workspace'));
  const add = (...added) => {
    for (const text of added) conversation.addHistory({ kind: 'aside', text });
  };
  add(...texts);
  const stop = conversation.cacheHistory();
  return { conversation, add, stop, read: () => [...conversation.history()].map(({ text }) => text).join('') };
}

test('it follows additions and replacements, and shares its items only until it is stopped', () => {
  const { conversation, add, stop, read } = createHistory('a', 'b');
  const readOldest = () => [...conversation.historyRows()].at(-1);
  expect(readOldest().item).toBe(readOldest().item);
  add('c');
  expect(read()).toBe('cba');
  conversation.replaceHistory(readOldest().row, { kind: 'aside', text: 'A' });
  expect(read()).toBe('cbA');
  stop();
  expect(readOldest().item).not.toBe(readOldest().item);
});

test('E2: it keeps nothing of a transaction that was rolled back', () => {
  const { conversation, add, read } = createHistory('a');
  const fail = () => {
    add('x', 'y');
    throw new Error(read());
  };
  expect(() => conversation.transaction('synced', fail)).toThrow('yxa');
  add('b', 'c');
  expect(read()).toBe('cba');
});
