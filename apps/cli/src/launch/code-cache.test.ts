// Tests the code cache in real processes. V8 runs cached bytecode for any source of the same length, so a hit shows.
import { execFileSync } from 'node:child_process';
import { chmodSync, existsSync, mkdirSync, mkdtempSync, readdirSync, rmSync, statSync, truncateSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { expect, onTestFinished, test } from 'vitest';

function createCache(path = 'cache') {
  const root = mkdtempSync(join(tmpdir(), 'belay-code-'));
  const folder = join(root, path);
  onTestFinished(() => rmSync(root, { recursive: true }));
  /** Runs a function that returns `word`. On a cache hit, it returns the word of an earlier start instead. */
  function start(word: string, build = 1, afterwards = '', before = ''): string {
    const script = `import { CodeCache } from '${new URL('code-cache.ts', import.meta.url)}';
      ${before}
      const cache = new CodeCache('${folder}', ['ls'], ${build});
      process.stdout.write(cache.compile('/chunk.cjs', "() => '${word}'").runInThisContext()());
      ${afterwards}`;
    return execFileSync(process.execPath, ['--no-warnings', '--input-type=module', '-e', script], { encoding: 'utf8' });
  }
  return { root, folder, start, file: () => join(folder, readdirSync(folder).join()) };
}

test('a function that ran is not compiled again, until the build changes', () => {
  const { start, file } = createCache();
  expect([start('one'), start('two'), start('six', 2), start('ten', 2)]).toEqual(['one', 'one', 'six', 'six']);
  expect(statSync(file()).mode & 0o077).toBe(0);
});

test('an upgrade of belay or of the runtime replaces the file, so the folder does not grow', () => {
  const { start, folder } = createCache();
  const upgradeNode = "Object.defineProperty(process.versions, 'node', { value: '99.0.0' });";
  expect([start('one'), start('two', 2), start('six', 2, '', upgradeNode)]).toEqual(['one', 'two', 'six']);
  expect(readdirSync(folder)).toEqual(['node-ls.code']);
});

test('a command runs when the cache cannot be written, and a missing parent folder is not created', () => {
  const { start, root } = createCache('home/cache');
  expect([start('one'), start('two')]).toEqual(['one', 'two']);
  expect(readdirSync(root)).toEqual([]);
});

test('a file that was cut short is replaced', () => {
  const { start, file } = createCache();
  start('one');
  truncateSync(file(), statSync(file()).size - 8);
  expect([start('two'), start('six')]).toEqual(['two', 'two']);
});

test('a folder that others can reach is neither read nor written', () => {
  const [filled, empty] = [createCache(), createCache()];
  filled.start('one');
  mkdirSync(empty.folder);
  for (const { folder, start } of [filled, empty]) {
    chmodSync(folder, 0o777);
    expect(start('two')).toBe('two');
  }
  expect(readdirSync(empty.folder)).toEqual([]);
});

test("a process that has changed V8's flags keeps nothing, since no start could use it", () => {
  const { start, folder } = createCache();
  start('one', 1, "process.getBuiltinModule('node:v8').setFlagsFromString('--semi-space-growth-factor=1')");
  expect(existsSync(folder)).toBe(false);
});
