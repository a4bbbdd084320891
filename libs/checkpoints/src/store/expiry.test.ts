// Checkpoints stay within their size and age limits, and the user is told what has expired.
import { execFileSync } from 'node:child_process';
import { randomBytes } from 'node:crypto';
import { join } from 'node:path';
import { expect, test } from 'vitest';
import { DAY_MS, MIB } from '../limits.ts';
import { createWorkspace } from '../test-workspace.ts';

const mibIn = ({ home }) => Number.parseInt(execFileSync('du', ['-sk', join(home.root, 'checkpoints')]), 10) / 1024;

test.for(['', 'db'])(
  'turns that change nothing keep nothing, beside a changing file (ignored: %j)',
  async (ignored) => {
    const here = createWorkspace();
    for (let turn = 0; turn < 4; turn++) {
      here.write({ '.gitignore': ignored, db: randomBytes(5 * MIB) });
      await here.turn({});
    }
    expect(here.subject.list('one')).toEqual([]);
    expect(mibIn(here)).toBeLessThan(6);
  },
);

test('past the bound the oldest checkpoints expire, and the newest still work', async () => {
  const here = createWorkspace(undefined, { bytes: 18 * MIB });
  const versions = Array.from({ length: 5 }, () => randomBytes(5 * MIB).toString('latin1'));
  for (const big of versions) await here.turn({ big: Buffer.from(big, 'latin1'), small: big.slice(0, 9) });
  expect(mibIn(here)).toBeLessThan(18);
  expect(here.subject.list('one').map(({ number }) => number)).toEqual([5, 4]);
  expect((await here.command('/restore 1')).said).toContain('Checkpoint 1 has expired');
  await here.command('/restore 4');
  expect(here.read('small')).toBe(versions[2].slice(0, 9));
});

test('W1: ignored files have a bound of their own, which costs no checkpoint', async () => {
  const here = createWorkspace(undefined, { ignoredBytes: 11 * MIB });
  here.write({ '.gitignore': 'db\n' });
  for (let turn = 1; turn <= 4; turn++) await here.turn({ db: randomBytes(5 * MIB), a: `${turn}` });
  expect(mibIn(here)).toBeLessThan(11);
  expect((await here.command('/restore 2')).title).toContain('have expired, so these stay: db.');
  expect([here.read('a'), here.has('db')]).toEqual(['1', true]);
});

test('W1: ignored files expire after a week, in a workspace that is no longer used too', async () => {
  const here = createWorkspace();
  here.write({ '.gitignore': '.env\n', '.env': 'OLD SECRET', a: '0' });
  await here.turn({ '.env': 'NEW SECRET', a: '1' });
  const elsewhere = { conversation: 'two', workspace: here.root };
  here.ahead = 6 * DAY_MS;
  await here.calls(async () => {}, elsewhere);
  expect(here.recorded()).toContain('OLD SECRET');
  here.ahead = 8 * DAY_MS;
  await here.calls(async () => {}, elsewhere);
  expect(here.recorded()).not.toContain('SECRET');
  expect((await here.command('/undo')).title).toContain('have expired, so these stay: .env.');
  expect(['.env', 'a'].map(here.read)).toEqual(['NEW SECRET', '0']);
});
