// Tests which name is suggested for a mistyped word.
import { expect, test } from 'vitest';
import { didYouMean } from './did-you-mean.ts';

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
])('"%s" suggests %s', ([typed, name]) => {
  expect(didYouMean(typed, ['status', 'doctor', 'relay', 'resume', 'help'])).toBe(name);
});
