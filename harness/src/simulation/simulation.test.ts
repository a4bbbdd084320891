// Seeded runs of devices and an engine under faults.
import { execFile } from 'node:child_process';
import { readFileSync } from 'node:fs';
import { join } from 'node:path';
import { expect, onTestFinished, test } from 'vitest';
import { BUGS } from './planted.ts';

// In a process of its own, because the simulation takes over that process's randomness.
const simulate = (...args) =>
  new Promise((resolve) => {
    const command = ['--disable-warning=ExperimentalWarning', join(import.meta.dirname, 'main.ts'), ...args];
    const child = execFile(process.execPath, command, (_, stdout, stderr) => resolve(stdout + stderr));
    onTestFinished(() => void child.kill());
  });

test('C4-C8, E3: every invariant holds for 200 seeds', { timeout: 600_000 }, async () => {
  expect(await simulate('--seeds', '200')).toBe('200 of 200 seeds held\n');
});

test('every seed that has ever failed holds', async () => {
  const { length } = JSON.parse(readFileSync(join(import.meta.dirname, 'kept-seeds.json'), 'utf8'));
  expect(await simulate('--kept')).toBe(`${length} of ${length} seeds held\n`);
});

test.each(Object.keys(BUGS))('a bug planted against "%s" is caught', async (invariant) => {
  expect(await simulate('--seeds', '200', '--plant', invariant)).toContain(`breaks ${invariant}:`);
});
