// Where copies of far files are kept, when they go, and which may be opened.
import { createHash } from 'node:crypto';
import { chmodSync, existsSync, mkdtempSync, readdirSync, readFileSync, rmSync, writeFileSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join, relative } from 'node:path';
import { expect, onTestFinished, test } from 'vitest';
import { FileCache } from './file-cache.ts';
import { classifyFile } from './file-kind.ts';

function setUp(machine = 'far', mostBytes?) {
  const root = mkdtempSync(join(tmpdir(), 'belay-copies-'));
  const folder = join(root, 'files');
  const copies = new FileCache(folder, machine, mostBytes);
  onTestFinished(() => {
    copies.close();
    rmSync(root, { recursive: true });
  });
  function keep(path, text) {
    const whole = join(root, 'whole');
    writeFileSync(whole, text);
    const hash = createHash('sha256').update(text).digest('hex');
    const copy = copies.add({ path, executable: false }, whole, { hash, size: text.length });
    rmSync(whole);
    return copy.path;
  }
  return { folder, copies, keep };
}

test.each([
  ['me@box', '/srv/app/a.txt', 'me@box/srv/app/a.txt'],
  ['box', '/../../keys.json', 'box/_../_../keys.json'],
  ['box', '.\x00./..\\x', 'box/_../.._x'],
  ['..', '/', '_../_'],
  ['.hashes', '/a', '_hashes/a'],
])('S6: on %j the path %j is mirrored as %j', (machine, path, local) => {
  const { folder, keep } = setUp(machine);
  expect(relative(folder, keep(path, 'text'))).toBe(local);
});

test('past the bound, the copy that was used longest ago goes, with its empty folders', () => {
  const { folder, keep } = setUp('far', 2_500_000);
  const paths = ['a', 'b', 'a', 'c'].map((name) => keep(`/${name}/file`, name.repeat(1_000_000)));
  expect(paths.map(existsSync)).toEqual([true, false, true, true]);
  expect([readdirSync(join(folder, 'far')), readdirSync(join(folder, '.hashes')).length]).toEqual([['a', 'c'], 2]);
});

test('a file can become a folder and a file again, and an old version is not kept', () => {
  const { folder, keep } = setUp();
  keep('/a', 'one');
  expect(readFileSync(keep('/a/b/c', 'two'), 'utf8')).toBe('two');
  expect(readFileSync(keep('/a', 'three'), 'utf8')).toBe('three');
  expect(readdirSync(join(folder, '.hashes'))).not.toContain(createHash('sha256').update('one').digest('hex'));
});

test('a copy that someone has written to is not trusted, nor handed out under its hash', () => {
  const { copies, keep } = setUp();
  const path = keep('/a', 'sound');
  chmodSync(path, 0o600);
  writeFileSync(path, 'edited here');
  expect(copies.find('/a')).toBeUndefined();
  expect(readFileSync(keep('/b', 'sound'), 'utf8')).toBe('sound');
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
])('%j that begins %j is a %s', (name, head, nature) => {
  expect(classifyFile(name, Buffer.from(head, 'latin1'), {})).toBe(nature);
});
