// Atomic writes on a real disk: modes, the race to create, and what a failure leaves behind.
import { chmodSync, mkdirSync, mkdtempSync, readdirSync, readFileSync, rmSync, statSync } from 'node:fs';
import { writeFile } from 'node:fs/promises';
import { tmpdir } from 'node:os';
import { dirname, join } from 'node:path';
import { expect, onTestFinished, test } from 'vitest';
import { createFile, replaceFile, replaceFileWith } from './atomic-write.ts';

function pathInNewFolder(name = 'file') {
  const folder = mkdtempSync(join(tmpdir(), 'belay-atomic-'));
  onTestFinished(() => rmSync(folder, { recursive: true }));
  return join(folder, name);
}

const modeOf = (path) => statSync(path).mode & 0o777;

test('a file and its new folders are for the owner only, unless the old mode is kept', () => {
  const path = pathInNewFolder('new/file');
  replaceFile(path, 'first');
  expect([modeOf(dirname(path)), modeOf(path)]).toEqual([0o700, 0o600]);
  chmodSync(path, 0o666);
  replaceFile(path, 'second', { keepMode: true });
  expect([readFileSync(path, 'utf8'), modeOf(path)]).toEqual(['second', 0o666]);
  replaceFile(path, 'third');
  expect(modeOf(path)).toBe(0o600);
});

test('the first writer to create a file wins, even with the longest possible name', () => {
  const name = 'n'.repeat(255);
  const path = pathInNewFolder(name);
  createFile(path, 'first', { mode: 0o700 });
  createFile(path, 'second');
  expect([readFileSync(path, 'utf8'), modeOf(path), readdirSync(dirname(path))]).toEqual(['first', 0o700, [name]]);
});

test('a failed replacement is a refusal, and leaves no temporary file', () => {
  const path = pathInNewFolder();
  mkdirSync(path);
  expect(() => replaceFile(path, 'text')).toThrow(expect.objectContaining({ code: 'store' }));
  expect(readdirSync(dirname(path))).toEqual(['file']);
});

test('a streamed replacement takes effect only if its writer succeeds', async () => {
  const path = pathInNewFolder();
  await replaceFileWith(path, (tempPath) => writeFile(tempPath, 'good'));
  const failing = async (tempPath) => {
    await writeFile(tempPath, 'bad');
    throw new Error('wrong hash');
  };
  await expect(replaceFileWith(path, failing)).rejects.toThrow('wrong hash');
  expect([readFileSync(path, 'utf8'), readdirSync(dirname(path))]).toEqual(['good', ['file']]);
});
