// What a test run does about a program that is missing, seen through a real vitest on a PATH of its own.
import { spawnSync } from 'node:child_process';
import { mkdirSync, mkdtempSync, rmSync, symlinkSync, writeFileSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { afterAll, expect, test } from 'vitest';

const MODULES = join(import.meta.dirname, '../../../node_modules');
const folder = mkdtempSync(join(tmpdir(), 'belay-programs-'));
afterAll(() => rmSync(folder, { recursive: true }));

mkdirSync(join(folder, 'bin'));
symlinkSync(MODULES, join(folder, 'node_modules'));
writeFileSync(join(folder, 'bin/zsh'), '', { mode: 0o755 });
writeFileSync(
  join(folder, 'vitest.config.mts'),
  `import { testPrograms } from '${import.meta.dirname}/plugin.ts';
  export default { plugins: [testPrograms()], cacheDir: 'cache' };`,
);
writeFileSync(
  join(folder, 'shells.test.ts'),
  `import { describe, test } from 'vitest';
  import { need } from '${import.meta.dirname}/need.ts';
  test.concurrent('asks for fish', async () => need(await 'fish'));
  test.concurrent('asks for zsh', async () => need(await 'zsh'));
  test('is tagged', { tags: ['tmux'] }, () => { throw new Error('ran'); });
  describe('a suite', () => {
    test.skip('has its own reason', () => {});
    test('is left out', () => {});
  });`,
);

function run(env, ...args) {
  const { status, stdout, stderr } = spawnSync(process.execPath, [join(MODULES, 'vitest/vitest.mjs'), 'run', ...args], {
    cwd: folder,
    env: { PATH: join(folder, 'bin'), HOME: folder, NO_COLOR: '1', ...env },
    encoding: 'utf8',
  });
  return { status, output: stdout + stderr };
}

test('a missing program skips only the tests that need it, with the command that installs it', () => {
  const { status, output } = run({});
  expect(output).toContain('2 passed | 3 skipped');
  for (const name of ['fish', 'tmux'])
    expect(output).toMatch(new RegExp(`${name} is not installed: run .*install ${name}`));
  expect(status).toBe(0);
});

test('in CI any skip fails, unless it is allowed by name or left out by -t', () => {
  const { status, output } = run({ CI: 'true', BELAY_ALLOWED_SKIPS: '^is tagged$' }, '-t', 'asks|tagged|suite > has');
  expect(output.match(/(?<=In CI a skip fails: shells.test.ts > ).*/g)).toEqual([
    'asks for fish',
    'a suite > has its own reason',
  ]);
  expect(status).toBe(1);
});
