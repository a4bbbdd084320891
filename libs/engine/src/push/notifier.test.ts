// When a push is sent, held back or dropped.
import { readStatus } from '@belay/conversation';
import { LONG_TURN_MS, systemClock } from '@belay/wire';
import { afterEach, expect, test, vi } from 'vitest';
import { Changes } from './changes.ts';
import { Notifier, QUIET_MS } from './notifier.ts';

afterEach(() => vi.useRealTimers());

function setUp() {
  vi.useFakeTimers({ now: 0 });
  const sent = [];
  const standing = [];
  const send = (_, { kind }, stands) => {
    sent.push(kind);
    standing.push(stands);
  };
  const notifier = new Notifier(systemClock, { wanted: () => true, send });
  const changes = new Changes();
  const transcript = { status: readStatus({}) };
  changes.listen((...change) => notifier.changed(...change));
  const become = (status) => {
    transcript.status = { ...readStatus({}), ...status };
    changes.observe('c', transcript);
  };
  return { sent, standing, notifier, become };
}

const turn = { id: 1, at: 0 };
const asking = (id) => ({ turn, questions: [{ id, title: 'Run this?', subject: { text: 'ls' } }] });

test('each question is pushed once, but not one that was waiting when its conversation was loaded', () => {
  const { sent, standing, become } = setUp();
  for (const status of [asking(2), asking(2), { turn }, asking(3), asking(3), asking(4)]) become(status);
  expect(sent).toEqual(['question', 'question']);
  expect(standing.map((stands) => stands())).toEqual([false, true]);
});

test.each([
  ['a long turn', LONG_TURN_MS + 1, {}, {}, ['ended']],
  ['a short turn', LONG_TURN_MS - 1, {}, {}, []],
  ['a turn that a person stopped', LONG_TURN_MS + 1, { stopping: true }, {}, []],
  ['a turn that another follows', LONG_TURN_MS + 1, {}, { turn: { id: 9, at: 0 } }, []],
])('the end of %s', (_, ms, how, next, expected) => {
  const { sent, become } = setUp();
  become({ turn: { ...turn, ...how } });
  vi.advanceTimersByTime(ms);
  become(next);
  expect(sent).toEqual(expected);
});

test('a question is held while a person is active anywhere, and pushed when they have gone', () => {
  const { sent, notifier, become } = setUp();
  become({ turn });
  notifier.present('laptop', 'another');
  become(asking(2));
  vi.advanceTimersByTime(QUIET_MS - 1);
  notifier.present('phone', 'c');
  vi.advanceTimersByTime(QUIET_MS - 1);
  expect(sent).toEqual([]);
  vi.advanceTimersByTime(1);
  expect(sent).toEqual(['question']);
});

test('nothing is pushed for a question that was answered, or an end that was seen, while it was held', () => {
  const { sent, notifier, become } = setUp();
  become({ turn });
  notifier.present('laptop', 'c');
  become(asking(2));
  become({ turn });
  vi.advanceTimersByTime(LONG_TURN_MS + 1);
  become({});
  notifier.present('laptop', 'c');
  notifier.away('laptop');
  expect([sent, vi.getTimerCount()]).toEqual([[], 0]);
});
