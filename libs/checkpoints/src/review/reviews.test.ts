// What a review lists, shows and reverts, in real workspaces.
import * as fs from 'node:fs';
import type { Hunk, ReviewScope } from '@belay/wire';
import { expect, test } from 'vitest';
import { createWorkspace, type TestWorkspace } from '../test-workspace.ts';
import { createTarget, move } from '../transfer/test-move.ts';
import { addWorktree, createRepository } from '../worktree/test-worktree.ts';

const numbered = (count: number): string => Array.from({ length: count }, (_, at) => `line ${at + 1}\n`).join('');

async function review(here: TestWorkspace, kind: ReviewScope['kind'], turn?: number) {
  const place = { workspace: here.workspace, folder: here.home.conversation('one'), settings: () => here.settings };
  const list = await here.subject.reviews.list('one', place, { kind, turn });
  const scope = { kind, turn: list.turn };
  const idOf = (path: string) => list.files.find((file) => file.path === path)?.id ?? 'none';
  return {
    ...list,
    rows: list.files.map(
      ({ path, status, content, added, removed }) => `${status} ${content} ${path} +${added} -${removed}`,
    ),
    read: (path: string) => here.subject.reviews.read('one', place, scope, idOf(path)),
    revert: async (path: string, hunk?: Hunk, meanwhile?: () => unknown) =>
      (await here.command(`/revert ${JSON.stringify({ scope, file: idOf(path), hunk })}`, meanwhile)).said,
  };
}

test('renames, modes, binaries and links are named, and each can be reverted', async () => {
  const here = createWorkspace();
  here.write({ 'old.txt': numbered(20), 'run.sh': 'true\n', 'logo.png': new Uint8Array([0, 1]), gone: 'a\n' });
  fs.chmodSync(here.at('run.sh'), 0o644);
  await here.turn(() => {
    here.write({
      'old.txt': null,
      '新しい\t.txt': `${numbered(20)}more\n`,
      'logo.png': new Uint8Array([0, 2, 3]),
      gone: null,
    });
    fs.chmodSync(here.at('run.sh'), 0o755);
    fs.symlinkSync('/etc/passwd', here.at('link'));
  });
  const shown = await review(here, 'turn');
  expect(shown.rows).toEqual([
    'deleted text gone +0 -1',
    'added link link +1 -0',
    'changed binary logo.png +0 -0',
    'changed text run.sh +0 -0',
    'renamed text 新しい\t.txt +1 -0',
  ]);
  expect(shown.files.slice(-2)).toMatchObject([{ modes: ['644', '755'] }, { oldPath: 'old.txt' }]);
  expect(await shown.read('logo.png')).toEqual({ patch: '', oldSize: 2, newSize: 3 });
  expect((await shown.read('link')).patch).toBe('@@ -0,0 +1 @@\n+/etc/passwd\n\\ No newline at end of file\n');
  here.restart();
  for (const { path } of shown.files) expect(await shown.revert(path)).toContain('Reverted');
  expect((await review(here, 'conversation')).rows).toEqual([]);
  expect(await review(here, 'turn')).toMatchObject({ turn: 1, files: [] });
});

test('W3: no scope shows an ignored file, a copy of one, a secret file under a new name, or a key', async () => {
  const here = createWorkspace();
  here.write({ '.gitignore': 'local\n', local: 'PRIVATE 1\n', '.env': 'A=PRIVATE 2\n', config: '\n' });
  here.commit();
  await here.turn({
    local: 'PRIVATE 3\n',
    copy: 'PRIVATE 3\n',
    '.env': null,
    moved: 'A=PRIVATE 2\n',
    later: 'PRIVATE 4\n',
    config: 'sk-not-to-be-shown\n',
  });
  here.write({ '.gitignore': 'local\nlater\n' });
  for (const kind of ['turn', 'conversation', 'branch'] as const) {
    const shown = await review(here, kind);
    const diffs = JSON.stringify(await Promise.all(shown.files.map(({ path }) => shown.read(path))));
    expect(shown.rows).toEqual(expect.arrayContaining(['added private copy +0 -0', 'added private moved +0 -0']));
    expect(diffs).toContain('+[redacted by belay]');
    expect(diffs).not.toMatch(/PRIVATE|sk-not/);
    expect(await shown.revert('copy')).toContain('use /undo copy');
  }
  const { diff, title } = await here.command('/undo moved', () => false);
  expect(title).toContain('(moved)?');
  expect(diff).not.toContain('PRIVATE');
});

test('a hunk is reverted byte for byte, the turn then shows the rest, and /undo brings the hunk back', async () => {
  const here = createWorkspace();
  const bytes = (first: string, last: string) =>
    Buffer.from(`${first}\r\n${numbered(10)}caf\xe9\r\r\n${last}`, 'latin1');
  here.write({ a: bytes('\xff one', 'end') });
  await here.turn({ a: bytes('two', 'end\r\nmore\n') });
  const last = { oldStart: 13, oldCount: 1, newStart: 13, newCount: 2 };
  expect(await (await review(here, 'turn')).revert('a', last)).toContain('Reverted the change at line 13 of a');
  expect(fs.readFileSync(here.at('a'))).toEqual(bytes('two', 'end'));
  expect((await review(here, 'turn')).rows).toEqual(['changed text a +1 -1']);
  await here.command('/undo');
  const again = await review(here, 'turn');
  expect(again).toMatchObject({ turn: 1, rows: ['changed text a +3 -2'] });
  expect(await again.revert('a', { ...last, newCount: 9 })).toContain('not a file or a hunk');
  expect((await here.command('/revert {')).said).toContain('not a file or a hunk');
  expect(fs.readFileSync(here.at('a'))).toEqual(bytes('two', 'end\r\nmore\n'));
});

test('W2: a file that has changed since it was shown is not reverted', async () => {
  const here = createWorkspace();
  here.write({ a: '0\n', b: '0\n', c: '0\n' });
  await here.turn({ a: '1\n', b: '1\n', c: '1\n' });
  const shown = await review(here, 'conversation');
  here.write({ a: 'mine\n' });
  expect(await shown.revert('a')).toContain('a is no longer as that diff shows it');
  expect(await shown.revert('b', undefined, () => here.write({ b: 'mine\n' }))).toContain('b is no longer');
  await shown.revert('c', undefined, () => false);
  here.restart();
  expect(await shown.revert('a')).toContain('has changed since it was listed');
  expect(['a', 'b', 'c'].map(here.read)).toEqual(['mine\n', 'mine\n', '1\n']);
});

test('a review during a command shows its changes so far, and leaves its checkpoint whole', async () => {
  const here = createWorkspace();
  await here.turn(async () => {
    here.write({ early: '1\n' });
    expect((await review(here, 'turn')).rows).toEqual(['added text early +1 -0']);
    here.write({ late: '2\n' });
  });
  await here.command('/undo');
  expect([here.has('early'), here.has('late')]).toEqual([false, false]);
});

test('a branch is compared with where it left its base, in a subfolder too, and git runs no program', async () => {
  const here = createWorkspace('home/project/app');
  await expect(review(here, 'branch')).rejects.toThrow('is not in a git repository');
  here.write({ a: '0\n', same: '0\n', '../outside': '0\n', '.gitattributes': '* filter=x\n' });
  here.commit('..');
  here.git('switch', '-c', 'topic');
  here.write({ a: '1\n', '../outside': '1\n' });
  here.git('commit', '-am', 'work');
  here.git('switch', 'main');
  here.write({ same: 'ahead\n' });
  here.git('commit', '-am', 'ahead');
  here.git('switch', 'topic');
  const hasRun = here.trap();
  fs.rmSync(here.at('.git'), { recursive: true });
  here.write({ fresh: '1\n', same: '0\n' });
  const shown = await review(here, 'branch');
  expect(shown).toMatchObject({
    title: 'topic against main',
    rows: ['changed text a +1 -1', 'added text fresh +1 -0'],
  });
  await shown.revert('a');
  expect([here.read('a'), hasRun()]).toEqual(['0\n', false]);
});

test('after a move, the review of a task has the work that it brought, and can revert that', async () => {
  const source = createRepository({ a: numbered(3) });
  const task = await addWorktree(source, { conversation: 'moving' });
  task.write({ a: 'before the move\n' });
  const target = createTarget();
  const there = await move(source, target, { workspace: task.info.workspace });
  const list = (kind) => target.subject.reviews.list('moving', there.scope, { kind });
  there.write({ b: 'since\n' });
  const { files } = await list('conversation');
  expect(files.map(({ path }) => path)).toEqual(['a', 'b']);
  expect((await list('turn')).remark).toContain('stayed behind when it moved');
  await there.command(`/revert ${JSON.stringify({ scope: { kind: 'conversation' }, file: files[0].id })}`);
  expect(there.read('a')).toBe(numbered(3));
});

test('/undo FILE takes back the last turn that changed that file, and nothing else', async () => {
  const here = createWorkspace();
  here.write({ a: '0', b: '0' });
  await here.turn({ a: '1', b: '1' });
  await here.turn({ b: '2' });
  expect((await here.command('/undo ./a')).title).toBe('Undo part of “turn 1” (a)?');
  expect(['a', 'b'].map(here.read)).toEqual(['0', '2']);
  expect((await here.command('/undo c')).said).toContain('No turn has changed c');
});

test.for(['.env\n', ''])('W3: a moved .env stays hidden in later turns, with %j ignored', async (ignored) => {
  const here = createWorkspace();
  here.write({ '.gitignore': ignored });
  here.commit();
  here.write({ '.env': 'A=PRIVATE\n' });
  await here.turn({ '.env': null, moved: 'A=PRIVATE\n' });
  here.write({ '.env': 'A=other\n' });
  await here.turn({ moved: 'A=PRIVATE\nmore\n' });
  await here.turn({ moved: null, again: 'A=PRIVATE\nmore\n' });
  await here.turn({ again: 'A=PRIVATE\nlast\n' });
  here.restart();
  expect((await review(here, 'turn', 2)).rows).toEqual(['changed private moved +0 -0']);
  for (const kind of ['turn', 'conversation', 'branch'] as const)
    expect((await review(here, kind)).files).toContainEqual(
      expect.objectContaining({ path: 'again', content: 'private' }),
    );
  expect((await here.command('/undo', () => false)).diff).not.toContain('PRIVATE');
});

test('the question of /undo has a heading for each file, and keeps content that looks like a header', async () => {
  const here = createWorkspace();
  here.write({ 'a b': 'x\rdiff --git a/c b/c\n', bin: new Uint8Array([0]), run: '1\n' });
  fs.chmodSync(here.at('run'), 0o644);
  await here.turn(() => {
    here.write({ 'a b': null, bin: new Uint8Array([0, 1]) });
    fs.chmodSync(here.at('run'), 0o755);
  });
  expect((await here.command('/undo', () => false)).diff).toMatch(
    /\n\n── a b · added\n@@ -0,0 \+1 @@\n\+x\rdiff --git a\/c b\/c\n── bin · binary \w+ → \w+\n── run · mode 755 → 644\n$/,
  );
});
