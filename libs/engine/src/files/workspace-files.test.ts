// Tests which of a workspace's files another machine can see.
import { mkdirSync, mkdtempSync, realpathSync, renameSync, rmSync, symlinkSync, writeFileSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { expect, onTestFinished, test } from 'vitest';
import { listFolder } from './list-folder.ts';
import { WorkspaceFiles } from './workspace-files.ts';

/** The workspace is the home folder, as it is over ssh. */
function setUp(Files = WorkspaceFiles) {
  const root = realpathSync(mkdtempSync(join(tmpdir(), 'belay-files-')));
  onTestFinished(() => rmSync(root, { recursive: true }));
  const home = join(root, 'home');
  for (const folder of ['home/.ssh', 'home/state/own', 'home/app', 'outside']) {
    mkdirSync(join(root, folder), { recursive: true });
    writeFileSync(join(root, folder, 'file'), folder);
  }
  const belayHome = join(home, 'state');
  const files = new Files(
    { workspace: home, userHome: home, belayHome, folder: join(belayHome, 'own'), added: [] },
    'remote',
  );
  async function list(path, options = {}) {
    const opened = await files.open(path, 'folder');
    return listFolder(files, opened, options).finally(() => opened.handle.close());
  }
  return { root, home, files, list };
}

test('S6: a listing leaves out what is no part of the workspace, and where a link leads out to', async () => {
  const { root, home, files, list } = setUp();
  symlinkSync(join(root, 'outside'), join(home, 'app/out'));
  symlinkSync(join(home, 'app'), join(home, 'app/self'));
  writeFileSync(join(home, 'app/.env'), '');
  expect((await list('~')).rows.map(({ name }) => name)).toEqual(['app']);
  const { rows } = await list('app');
  expect(rows.map(({ name, kind }) => `${kind} ${name}`)).toEqual([
    'folder self',
    'file .env',
    'file file',
    'other out',
  ]);
  expect(rows.at(-1)).toEqual({ name: 'out', kind: 'other' });
  const paths = ['.ssh/file', 'state', 'state/own/file', 'app/out/file', 'app/self/file'];
  expect(paths.filter((path) => files.tryFind(path, false))).toEqual(['state/own/file', 'app/self/file']);
});

test('S6: a folder that becomes a link out, just after its path was judged, gives nothing', async () => {
  class Raced extends WorkspaceFiles {
    find(typed) {
      const found = super.find(typed);
      renameSync(join(home, 'app'), join(home, 'was'));
      symlinkSync(join(root, 'outside'), join(home, 'app'));
      return found;
    }
  }
  const { root, home, files } = setUp(Raced);
  await expect(files.open('app/file', 'file')).rejects.toThrow(/kept changing|There is no/);
});

test('pages of 2,000 rows follow one another in order, with none lost when an earlier one goes', async () => {
  const { home, list } = setUp();
  const names = Array.from({ length: 4_500 }, (_, index) => `n${index}`);
  for (const name of names) writeFileSync(join(home, 'app', name), '');
  const first = await list('app', { match: 'N' });
  rmSync(join(home, 'app/n0'));
  const second = await list('app', { match: 'N', after: first.next });
  const third = await list('app', { match: 'N', after: second.next });
  expect([first, second, third].flatMap(({ rows }) => rows.map(({ name }) => name))).toEqual(names);
  expect([first.rows.length, first.total, third.before, third.next]).toEqual([2_000, 4_500, 3_999, undefined]);
});
