import { mkdirSync, mkdtempSync, rmSync, symlinkSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { expect, onTestFinished, test } from 'vitest';
import { encodeName } from '../files/file-name.ts';
import { checkIncomingTree } from './check-tree.ts';

const file = (name: string, mode = '100644') => ({ name: encodeName(name), mode });
const link = (name: string, target: string) => ({ ...file(name, '120000'), target: encodeName(target) });

test('M3: ordinary files, and links that stay inside, pass', () => {
  const names = ['.gitignore', '.github/ci.yml', 'a..b', 'BUILD', 'build/x', 'é/ü', 'new\nline', 'back\\slash'];
  const links = [link('docs/readme', '../README.md'), link('here', '.'), link('again', './here/docs/')];
  expect(() => checkIncomingTree([...names.map((name) => file(name)), ...links])).not.toThrow();
});

test.each([
  ...['../x', 'a/../../x', '/etc/x', 'a\\..\\x'].map((name) => [name, 'leads out']),
  ...['', 'a//b', './a', 'a/'].map((name) => [name, 'not a plain path']),
  ...['.git', 'a/.GiT/config', '.g\u200cit/x', 'GIT~1/x', '.git. /x', '.git::$INDEX_ALLOCATION/x', 'a\\.git\\x'].map(
    (name) => [name, 'is in .git'],
  ),
  ['a\0b', 'not a file name'],
  [`${'a/'.repeat(100)}a`, 'too many folders'],
  ['x'.repeat(256), 'too long'],
])('M3: the path %j is refused', (name, problem) => {
  expect(() => checkIncomingTree([file('fine'), file(name)])).toThrow(problem);
});

test.each([
  [[link('a', '/etc')], 'lead out'],
  [[link('a/b', '../..')], 'lead out'],
  [[link('a', '.GIT/hooks')], 'lead out'],
  [[link('a', 'b/..')], 'lead out'],
  [[link('a', 'b'), link('b', 'a')], 'lead out'],
  [[link('a', '')], 'no valid target'],
  [[link('a', 'b'), file('a/x')], 'through a link'],
  [[link('A', 'b'), file('a/x')], 'through a link'],
  [[file('a'), file('a/x')], 'inside a file'],
  [[file('a'), file('a')], 'twice'],
  [[file('a', '104755')], 'neither'],
])('M3: %j is refused', (entries, problem) => {
  expect(() => checkIncomingTree(entries)).toThrow(problem);
});

test("M3: the folder's own links count, unless they are being deleted", () => {
  const root = mkdtempSync(join(tmpdir(), 'belay-incoming-'));
  onTestFinished(() => rmSync(root, { recursive: true }));
  mkdirSync(join(root, 'a'));
  symlinkSync('../..', join(root, 'a/out'));
  expect(() => checkIncomingTree([file('a/out/x')], root)).toThrow('through a link');
  expect(() => checkIncomingTree([link('b', 'a/out/x')], root)).toThrow('lead out');
  expect(() => checkIncomingTree([{ name: 'a/out', mode: undefined }, file('a/out/x')], root)).not.toThrow();
});
