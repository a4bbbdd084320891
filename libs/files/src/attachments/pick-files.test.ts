// Paths as people type and drop them, on real files.
import { execFileSync } from 'node:child_process';
import { mkdirSync, mkdtempSync, realpathSync, rmSync, writeFileSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { pathToFileURL } from 'node:url';
import { afterAll, expect, test } from 'vitest';
import { completePath, pickFiles, pickPastedFiles } from './pick-files.ts';

const home = realpathSync(mkdtempSync(join(tmpdir(), 'belay-picking-')));
const folders = { home, cwd: join(home, 'app') };
afterAll(() => rmSync(home, { recursive: true }));
mkdirSync(join(home, 'app', 'Docs'), { recursive: true });

const NAMES = [
  'plain.txt',
  'my notes (1).txt',
  "it's.txt",
  'a"b\\c.txt',
  '報告 🎉.png',
  '50% #1?.txt',
  'Shot at 9.41\u202fAM.png',
];
for (const name of NAMES) writeFileSync(join(home, name), name);
const sources = (picked) => picked?.map(({ source }) => source);

const SPELLINGS = {
  bare: (path) => path,
  'backslash-escaped, with a space after': (path) => `${path.replace(/[ ()'"\\#?]/g, '\\$&')} `,
  'single-quoted': (path) => `'${path.replaceAll("'", "'\\''")}' `,
  'double-quoted': (path) => `"${path.replace(/["\\]/g, '\\$&')}"`,
  'as a URL, with CRLF': (path) => `${pathToFileURL(path)}\r\n`,
  'as a URL with a host': (path) => `file://laptop${pathToFileURL(path).pathname}`,
  'from ~': (path) => path.replace(home, '~'),
};

test.each(Object.entries(SPELLINGS))('a dropped path is recognised %s', (_, spell) => {
  for (const path of NAMES.map((name) => join(home, name))) {
    expect(sources(pickPastedFiles(spell(path), folders))).toEqual([path]);
    expect(sources(pickFiles(spell(path), folders))).toEqual([path]);
  }
});

test('several files can be dropped at once, as words or as lines', () => {
  const paths = [join(home, 'plain.txt'), join(home, 'my notes (1).txt')];
  expect(sources(pickPastedFiles(paths.map((path) => `'${path}'`).join(' '), folders))).toEqual(paths);
  expect(sources(pickPastedFiles(paths.join('\r\n'), folders))).toEqual(paths);
});

test.each(['../plain.txt', '~/plain.txt is broken', '~/missing.txt', '~/app', '', '/dev/null'])(
  '%j stays text when pasted',
  (text) => {
    expect(pickPastedFiles(text, folders)).toBeUndefined();
  },
);

test('what cannot be attached is named, with the reason', () => {
  execFileSync('mkfifo', [join(home, 'app', 'pipe')]);
  expect(() => pickFiles('no such.txt', folders)).toThrow(`There is no file ${join(home, 'app', 'no such.txt')}`);
  expect(() => pickFiles('~/plain.txt gone.txt', folders)).toThrow(`There is no file ${join(home, 'app', 'gone.txt')}`);
  expect(() => pickFiles('pipe', folders)).toThrow('is a device, a pipe or a socket');
});

test('every completion reads back as the entry that it names', async () => {
  const entries = await completePath('~/', folders);
  expect(entries.map(({ typed }) => pickFiles(typed, folders)[0].name).sort()).toEqual([...NAMES, 'app'].sort());
  expect(await completePath('do', folders)).toEqual([{ typed: 'Docs/', name: 'Docs/' }]);
  expect(await completePath('~/my no', folders)).toMatchObject([{ name: 'my notes (1).txt' }]);
});
