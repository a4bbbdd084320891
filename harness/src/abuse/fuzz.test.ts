// The quick fuzz run: the same few seeds each time.
import { expect, test } from 'vitest';
import { fuzz, seedsFrom, TARGETS } from './fuzz/fuzz.ts';

test.for(Object.entries(TARGETS))('mutated input causes no failure: $0', async ([name, seeds]) => {
  const { failures, outcomes } = await fuzz(name, seedsFrom(1, seeds));
  expect(failures).toEqual([]);
  expect(Object.keys(outcomes).length, 'some input gets through, and some does not').toBeGreaterThan(1);
});
