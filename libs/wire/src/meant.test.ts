// Which name a mistyped word is taken for.
import { expect, test } from 'vitest';
import { didYouMean } from './meant.ts';

test.for([
  ['stauts', 'status'],
  ['sttus', 'status'],
  ['statuss', 'status'],
  ['statos', 'status'],
  ['Status', 'status'],
  ['doc', 'doctor'],
  ['re', undefined],
  ['hello', undefined],
  ['', undefined],
])('"%s" is taken for %s', ([typed, name]) => {
  expect(didYouMean(typed, ['status', 'doctor', 'relay', 'resume', 'help'])).toBe(name);
});
