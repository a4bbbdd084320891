// The cache of bytecode, in real processes. V8 would run stale bytecode for any source of the same length.
import { execFileSync } from 'node:child_process';
import { chmodSync, existsSync, mkdirSync, mkdtempSync, readdirSync, rmSync, statSync, truncateSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { expect, onTestFinished, test } from 'vitest';

function machine() {
  const root = mkdtempSync(join(tmpdir(), 'belay-code-'));
  const folder = join(root, 'cache');
  onTestFinished(() => rmSync(root, { recursive: true }));
  /** Says which word ran: that of an earlier start if its bytecode was used. */
  function start(word: string, build = 1, then = ''): string {
    const script = `import { CodeCache } from '${new URL('code-cache.ts', import.meta.url)}';
      const cache = new CodeCache('${folder}', ['ls'], ${build});
      process.stdout.write(cache.compile('/chunk.cjs', "() => '${word}'").runInThisContext()());
      ${then}`;
    return execFileSync(process.execPath, ['--no-warnings', '--input-type=module', '-e', script], { encoding: 'utf8' });
  }
  return { folder, start, file: () => join(folder, readdirSync(folder).join()) };
}

test('a function that ran is not compiled again, until the build changes', () => {
  const { start, file } = machine();
  expect([start('one'), start('two'), start('six', 2), start('ten', 2)]).toEqual(['one', 'one', 'six', 'six']);
  expect(statSync(file()).mode & 0o077).toBe(0);
});

test('a file that was cut short is replaced', () => {
  const { start, file } = machine();
  start('one');
  truncateSync(file(), statSync(file()).size - 8);
  expect([start('two'), start('six')]).toEqual(['two', 'two']);
});

test('a folder that others can reach is neither read nor written', () => {
  const [filled, empty] = [machine(), machine()];
  filled.start('one');
  mkdirSync(empty.folder);
  for (const { folder, start } of [filled, empty]) {
    chmodSync(folder, 0o777);
    expect(start('two')).toBe('two');
  }
  expect(readdirSync(empty.folder)).toEqual([]);
});

test("a process that has changed V8's flags keeps nothing, since no start could use it", () => {
  const { start, folder } = machine();
  start('one', 1, "process.getBuiltinModule('node:v8').setFlagsFromString('--semi-space-growth-factor=1')");
  expect(existsSync(folder)).toBe(false);
});
