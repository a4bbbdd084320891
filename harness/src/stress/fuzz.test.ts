// The quick fuzz run: the same few seeds each time.
import { expect, test } from 'vitest';
import { fuzz, seedRange, TARGETS } from './fuzz/runner.ts';

test.for(Object.entries(TARGETS))('mutated input causes no failure: $0', async ([name, seeds]) => {
  const { failures, outcomes } = await fuzz(name, seedRange(1, seeds));
  expect(failures).toEqual([]);
  expect(Object.keys(outcomes).length, 'some input gets through, and some does not').toBeGreaterThan(1);
});
