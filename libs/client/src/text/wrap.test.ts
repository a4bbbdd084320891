// Tests the wrapping of plain text.
import { expect, test } from 'vitest';
import { wrapText } from './wrap.ts';

test.each([
  ['one two three', 7, ['one two', 'three']],
  ['one two three', Number.POSITIVE_INFINITY, ['one two three']],
  ['a /very/long/path b', 6, ['a', '/very/long/path', 'b']],
  ['then run `belay engine stop` first', 12, ['then run', '`belay engine stop`', 'first']],
  ['a b', -3, ['a', 'b']],
  ['', 10, ['']],
])('%j wraps at %d columns', (text, width, lines) => {
  expect(wrapText(text, width)).toEqual(lines);
});
