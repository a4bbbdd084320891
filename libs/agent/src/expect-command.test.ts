// Which turns prepare for a command.
import { expect, test } from 'vitest';
import { isCommandLikely } from './expect-command.ts';

const origin = { api: 'a', provider: 'p', model: 'm' };
const step = (block) => ({ kind: 'step', data: { id: 'call_1', origin, content: [block] } });
const ITEMS = {
  message: { kind: 'prompt', text: 'Hello', files: [] },
  reply: step({ type: 'text', text: 'Hi' }),
  call: step({ type: 'toolCall', id: '1', name: 'read', arguments: {} }),
};

test.for([
  ['message', true],
  ['message reply message', false],
  ['message reply message call', true],
  ['message call reply message', true],
  ['message call reply message reply message', false],
] as const)('after "%s", expecting a command is %s', ([story, isLikely]) => {
  const items = story.split(' ').map((name) => ITEMS[name]);
  expect(isCommandLikely({ history: () => items.toReversed() })).toBe(isLikely);
});
