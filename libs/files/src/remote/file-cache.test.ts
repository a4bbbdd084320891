// Where remote files are cached, when they are evicted, and which may be opened.
import { createHash } from 'node:crypto';
import { chmodSync, existsSync, mkdtempSync, readdirSync, readFileSync, rmSync, writeFileSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join, relative } from 'node:path';
import { expect, onTestFinished, test } from 'vitest';
import { FileCache } from './file-cache.ts';
import { classifyFile } from './file-kind.ts';

function setUp(machine = 'far', maxBytes?) {
  const root = mkdtempSync(join(tmpdir(), 'belay-copies-'));
  const folder = join(root, 'files');
  const cache = new FileCache(folder, machine, maxBytes);
  onTestFinished(() => {
    cache.close();
    rmSync(root, { recursive: true });
  });
  function add(path, text) {
    const source = join(root, 'whole');
    writeFileSync(source, text);
    const hash = createHash('sha256').update(text).digest('hex');
    const copy = cache.add({ path, executable: false }, source, { hash, size: text.length });
    rmSync(source);
    return copy.path;
  }
  return { folder, copies: cache, add };
}

test.each([
  ['me@box', '/srv/app/a.txt', 'me@box/srv/app/a.txt'],
  ['box', '/../../keys.json', 'box/_../_../keys.json'],
  ['box', '.\x00./..\\x', 'box/_../.._x'],
  ['..', '/', '_../_'],
  ['.hashes', '/a', '_hashes/a'],
])('S6: on %j the path %j is mirrored as %j', (machine, path, local) => {
  const { folder, add } = setUp(machine);
  expect(relative(folder, add(path, 'text'))).toBe(local);
});

test('over the size limit, the least recently used copy is evicted, with its empty folders', () => {
  const { folder, add } = setUp('far', 2_500_000);
  const paths = ['a', 'b', 'a', 'c'].map((name) => add(`/${name}/file`, name.repeat(1_000_000)));
  expect(paths.map(existsSync)).toEqual([true, false, true, true]);
  expect([readdirSync(join(folder, 'far')), readdirSync(join(folder, '.hashes')).length]).toEqual([['a', 'c'], 2]);
});

test('a file can become a folder and a file again, and an old version is not kept', () => {
  const { folder, add } = setUp();
  add('/a', 'one');
  expect(readFileSync(add('/a/b/c', 'two'), 'utf8')).toBe('two');
  expect(readFileSync(add('/a', 'three'), 'utf8')).toBe('three');
  expect(readdirSync(join(folder, '.hashes'))).not.toContain(createHash('sha256').update('one').digest('hex'));
});

test('a copy that someone has written to is not used, either by its path or by its hash', () => {
  const { copies: cache, add } = setUp();
  const path = add('/a', 'sound');
  chmodSync(path, 0o600);
  writeFileSync(path, 'edited here');
  expect(cache.find('/a')).toBeUndefined();
  expect(readFileSync(add('/b', 'sound'), 'utf8')).toBe('sound');
});

test.each([
  ['notes.md', 'text', 'text'],
  ['Makefile', 'all:\n#!not first', 'text'],
  ['plot.PNG', '\x89PNG\0', 'document'],
  ['report.html', '<p>', 'document'],
  ['plot.png', '\x7fELF', 'program'],
  ['notes.txt', '#!/bin/sh', 'program'],
  ['notes', '# hello\n[Desktop Entry]\n', 'program'],
  ['go.Command', 'ls', 'program'],
  ['go.bat. ', 'dir', 'program'],
  ['app.jar', 'PK\0', 'program'],
])('%j that begins %j is a %s', (name, head, kind) => {
  expect(classifyFile(name, Buffer.from(head, 'latin1'), {})).toBe(kind);
});
