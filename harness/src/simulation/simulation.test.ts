// Seeded runs of devices and an engine under faults.
import { readFileSync } from 'node:fs';
import { join } from 'node:path';
import { expect, test } from 'vitest';
import { spawnSimulation } from './spawn.ts';

test('C4-C8, E3, M1: every invariant holds for 20 seeds', async () => {
  expect(await spawnSimulation('--seeds', '20')).toBe('20 of 20 seeds held\n');
});

test('every seed that has ever failed holds', async () => {
  const { length } = JSON.parse(readFileSync(join(import.meta.dirname, 'kept-seeds.json'), 'utf8'));
  expect(await spawnSimulation('--kept')).toBe(`${length} of ${length} seeds held\n`);
});

test('M2, C5: a conversation that moves has one owner, for 5 seeds and those that have failed', async () => {
  const { length } = JSON.parse(readFileSync(join(import.meta.dirname, 'kept-move-seeds.json'), 'utf8'));
  expect(await spawnSimulation('--moves', '--seeds', '5')).toBe('5 of 5 seeds held\n');
  expect(await spawnSimulation('--moves', '--kept')).toBe(`${length} of ${length} seeds held\n`);
});
