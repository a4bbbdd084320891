// The simulation at length, and proof that each of its invariants can fail.
import { expect, test } from 'vitest';
import { BUGS, getInvariant } from './planted.ts';
import { spawnSimulation } from './spawn.ts';

test('C4-C8, E3, M1: every invariant holds for 200 seeds', { timeout: 600_000 }, async () => {
  expect(await spawnSimulation('--seeds', '200')).toBe('200 of 200 seeds held\n');
});

test('M2, C5: a conversation that moves has one owner, for 40 seeds', { timeout: 600_000 }, async () => {
  expect(await spawnSimulation('--moves', '--seeds', '40')).toBe('40 of 40 seeds held\n');
});

test.each(Object.keys(BUGS))('a bug planted against "%s" is caught', async (bug) => {
  expect(await spawnSimulation('--seeds', '200', '--plant', bug)).toContain(`breaks ${getInvariant(bug)}:`);
});
