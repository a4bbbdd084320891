// Tests the names that attached files are saved under.
import { mkdtempSync, readFileSync, rmSync, writeFileSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { basename, join } from 'node:path';
import { expect, onTestFinished, test } from 'vitest';
import { safeName, saveAttachment } from './save-attachment.ts';

test.each([
  ['報告 🎉.png', '報告 🎉.png'],
  ['../../.ssh/authorized_keys', '.....sshauthorized_keys'],
  ['a\\b\x1b[2J\n\0\u202egnp.exe', 'ab[2Jgnp.exe'],
  ['/', 'file'],
  [`${'狐'.repeat(200)}.tar`, `${'狐'.repeat(72)}.tar`],
])('the name %j is saved as %j', (name, safe) => {
  expect(safeName(name)).toBe(safe);
});

test('a file is saved under its time, digest and name, and never over another', () => {
  const folder = mkdtempSync(join(tmpdir(), 'belay-attachment-'));
  onTestFinished(() => rmSync(folder, { recursive: true }));
  const paths = ['first', 'second'].map((text) => {
    writeFileSync(join(folder, 'whole'), text);
    return saveAttachment(
      join(folder, 'whole'),
      join(folder, 'attachments'),
      'a.txt',
      'abcdef0123',
      Date.UTC(2030, 0, 2, 3, 4, 5),
    );
  });
  expect(paths.map((path) => basename(path))).toEqual([
    '20300102T030405Z-abcdef01-a.txt',
    '20300102T030405Z-abcdef01.2-a.txt',
  ]);
  expect(paths.map((path) => readFileSync(path, 'utf8'))).toEqual(['first', 'second']);
});
