// The long fuzz run, from a new seed each time. FUZZ_SEED starts it from a given one.
import { randomInt } from 'node:crypto';
import { expect, test } from 'vitest';
import { fuzz, seedRange, TARGETS } from './fuzz/runner.ts';

const TIMES_LONGER = 50;
const FIRST = Number(process.env.FUZZ_SEED ?? randomInt(1, 2 ** 30));

test.for(Object.entries(TARGETS))('mutated input causes no failure: $0', async ([name, seeds]) => {
  // Print the seed first, because running out of memory can kill the whole process.
  console.log(`${name}, from seed ${FIRST}`);
  const { failures, outcomes } = await fuzz(name, seedRange(FIRST, TIMES_LONGER * seeds));
  console.log(outcomes);
  expect(failures).toEqual([]);
});
