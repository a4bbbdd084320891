import { randomBytes } from 'node:crypto';
import * as fs from 'node:fs';
import { join } from 'node:path';
import { systemClock } from '@belay/wire';
import { expect, test } from 'vitest';
import { Checkpoints } from '../checkpoints.ts';
import { createWorkspace } from '../test-workspace.ts';
import { addSubmodule, addWorktree, createRepository, lines } from '../worktree/test-worktree.ts';
import { createClone, createTarget, move, pack, readFiles, toScope } from './test-move.ts';

const STATUS = ['--no-optional-locks', 'status', '--porcelain', '--untracked-files=all'];
const FILES = {
  'a.txt': lines(),
  'b.txt': 'b\n',
  'old/gone': 'x',
  folder: 'file',
  'run.sh': '',
  '.gitignore': '.env\n*.log\n',
};

function makeUntidy(source) {
  source.git('checkout', '-b', 'feature');
  source.write({ 'unpushed.txt': 'committed' });
  source.git('add', '.');
  source.git('commit', '-m', 'Unpushed');
  source.write({ 'b.txt': 'stashed' });
  source.git('stash');
  source.write({ 'a.txt': lines({ 1: 'staged' }), 'staged.txt': 'only staged', 'intended *': 'later' });
  source.git('add', 'a.txt', 'staged.txt');
  source.git('add', '-N', 'intended *');
  source.git('mv', 'b.txt', 'moved.txt');
  source.write({ 'a.txt': lines({ 1: 'staged', 2: 'unstaged' }), 'staged.txt': null, old: null, folder: null });
  source.write({
    'folder/new\nline é': 'a\r\nb\r\n',
    'image.bin': randomBytes(999),
    key: 'k',
    'a.log': '',
    '.env': 'A=1',
  });
  fs.chmodSync(source.at('run.sh'), 0o755);
  fs.chmodSync(source.at('key'), 0o600);
  fs.symlinkSync('../elsewhere', source.at('link'));
}

test.each(['a clone', 'no clone'])('untidy work lands as it was on a machine with %s', async (kind) => {
  const source = createRepository({ ...FILES, big: randomBytes(200_000) });
  const target = kind === 'a clone' ? createClone(source) : createTarget();
  source.git('remote', 'add', 'origin', 'https://me:token@example.com/me/app.git');
  source.git('update-ref', 'refs/remotes/origin/main', 'HEAD');
  source.git('tag', '-a', '-m', 'One', 'v1');
  makeUntidy(source);
  source.git('branch', '--set-upstream-to=origin/main');
  const status = source.git(...STATUS);
  const haveRun = kind === 'a clone' ? [source.trap(), target.trap()] : [source.trap()];
  source.write({ '.git/info/attributes': '*.txt filter=x' });
  const [before, clone] = [readFiles(source.workspace, /^$/), readFiles(target.workspace)];

  const request = await pack(source, target);
  const landing = await target.subject.transfers.land(request);
  expect(haveRun.some((check) => check())).toBe(false);
  expect(readFiles(source.workspace, /^$/)).toEqual(before);
  expect(readFiles(target.workspace)).toEqual(clone);
  expect(readFiles(landing.path)).toEqual(readFiles(source.workspace, /^\.git\/|^\.env$|\.log$/));
  expect(fs.statSync(join(landing.path, 'key')).mode & 0o777).toBe(0o600);
  expect(fs.existsSync(join(landing.path, 'old'))).toBe(false);
  const git = (...args) => target.git('-C', landing.path, '-c', 'core.fsmonitor=', ...args);
  expect(git(...STATUS)).toBe(status);
  expect(git('show', ':staged.txt')).toBe('only staged');
  expect(git('status', '-sb')).toContain('## feature...origin/main [ahead 1]');
  git('fsck', '--strict');
  expect(request.manifest.workspace.unpushedCommits).toBe(1);
  expect(request.manifest.workspace.staysBehind).toEqual(
    expect.arrayContaining(['Ignored files: .env and a.log.', '1 stash.', 'Other branches: main.']),
  );
  expect(JSON.stringify(request.manifest)).not.toContain('token');
  if (kind === 'a clone') {
    expect(landing).toMatchObject({ path: `${target.workspace}-feature`, clone: target.workspace });
    expect(request.manifest.bytes).toBeLessThan(5000);
  } else {
    expect(landing).toMatchObject({ path: join(target.root, 'home/belay-work/my-project'), clone: undefined });
    expect(git('remote', 'get-url', 'origin')).toBe('https://example.com/me/app.git\n');
    expect(git('describe')).toMatch(/^v1-1-/);
  }
});

test.each(['a clone', 'no clone'])('after a move to %s and back, only the new work is applied', async (kind) => {
  const source = createRepository({ 'a.txt': lines(), 'b.txt': 'b' });
  const target = kind === 'a clone' ? createClone(source) : createTarget();
  source.write({ 'a.txt': lines({ 5: 'carried' }), 'new.txt': 'carried', 'b.txt': null });
  const there = await move(source, target);
  expect(there.info.branch).toBe(kind === 'a clone' ? 'belay/main' : 'main');
  expect((await there.diff()).patch).toBe('');
  there.write({ 'a.txt': lines({ 5: 'changed there' }), 'there.txt': 'there' });
  there.commit('All of it');
  const { patch } = await there.diff();
  expect(patch.match(/^[-+]\w.*/gm)).toEqual(['-carried', '+changed there', '+there']);

  const back = await move(target, source, { workspace: there.info.workspace, folder: source.workspace });
  expect((await back.diff()).patch).toBe(patch);
  source.write({ 'a.txt': lines({ 5: 'carried', 15: 'meanwhile' }) });
  expect((await back.command('/apply --yes')).said).toContain('Applied 2 files');
  expect(source.read('a.txt')).toBe(lines({ 5: 'changed there', 15: 'meanwhile' }));
  expect(Object.keys(readFiles(source.workspace))).toEqual(['a.txt', 'new.txt', 'there.txt']);
});

test("a worktree's changes that were not applied are still changes after a move, and after it comes back", async () => {
  const source = createRepository({ 'app/a.txt': lines() });
  const task = await addWorktree(source, { workspace: source.at('app'), conversation: 'moving' });
  task.write({ 'app/a.txt': lines({ 1: 'applied' }) });
  await task.command('/apply --yes');
  task.write({ 'app/a.txt': lines({ 1: 'not applied' }), top: 'new' });
  const target = createTarget();
  const there = await move(source, target, { workspace: task.info.workspace });
  expect(there.info.workspace).toBe(join(target.root, 'home/belay-work/my-project/app'));
  expect((await there.diff()).patch.match(/^[-+]\w.*/gm)).toEqual(['-applied', '+not applied', '+new']);
  const back = await move(target, source, { workspace: there.info.workspace });
  expect((await back.command('/apply --yes')).said).toContain('Applied 2 files');
  expect(source.read('app/a.txt')).toBe(lines({ 1: 'not applied' }));
  expect(task.read('top')).toBe('new');
});

test('a landing can be repeated, redone and discarded until it is kept', async () => {
  const source = createRepository(FILES);
  const target = createClone(source);
  const { transfers } = target.subject;
  const state = () => [target.git('worktree', 'list'), target.git('branch'), fs.readdirSync(target.at('..'))];
  const before = state();
  const first = await pack(source, target, { move: 'm' });
  const landing = await transfers.land(first);
  const { ino } = fs.statSync(join(landing.path, 'a.txt'));
  expect(await transfers.land(first)).toEqual(landing);
  expect(fs.statSync(join(landing.path, 'a.txt')).ino).toBe(ino);
  source.write({ later: 'later' });
  const second = await pack(source, target, { move: 'm' });
  expect(await transfers.land({ ...second, plan: first.plan })).toEqual(landing);
  await transfers.discard('m', target.settings);
  expect(state()).toEqual(before);
  await transfers.land({ ...second, plan: first.plan });
  transfers.keep('m', 'moving');
  await transfers.discard('m', target.settings);
  expect(await transfers.land(first)).toEqual(landing);
  expect(fs.readFileSync(join(landing.path, 'later'), 'utf8')).toBe('later');
});

test('a landing that was cut short is made again', async () => {
  const source = createRepository(FILES);
  const target = createClone(source);
  const request = await pack(source, target);
  // The clone's policy is read once the files are written. Never answering stands for a kill at that point.
  const reached = Promise.withResolvers<void>();
  const policies = () => new Promise<never>(() => reached.resolve());
  const killed = new Checkpoints({ home: target.home, userHome: target.at('../..'), clock: systemClock, policies });
  void killed.transfers.land(request);
  await reached.promise;
  killed.close();
  const { path, branch } = await target.subject.transfers.land(request);
  expect([path, branch]).toEqual([request.plan.path, 'belay/main']);
  expect(readFiles(path)).toEqual(readFiles(source.workspace));
  expect(fs.readdirSync(target.at('.git/objects')).sort()).toEqual(['info', 'pack']);
});

test('a folder that is no repository moves without what tools make, and a home folder does not', async () => {
  const source = createWorkspace('home/.notes');
  source.write({ 'a.txt': 'a', 'node_modules/x/index.js': '', '.env': 'A=1', '.belay/setup': 'exit 1' });
  const target = createTarget();
  const there = await move(source, target);
  expect(there.info.path).toBe(join(target.root, 'home/belay-work/notes'));
  expect(fs.readdirSync(there.info.path)).toEqual(['.belay', 'a.txt']);
  expect(target.subject.worktrees.findPendingSetup(target.next({ workspace: there.info.path }).turn)).toBeUndefined();
  there.write({ 'a.txt': 'b' });
  expect((await there.diff()).patch).toContain('+b');
  const describe = (folder) => source.subject.transfers.describe(toScope(source, folder));
  expect(await describe(source.workspace)).toMatchObject({
    protectedFiles: ['.belay/setup'],
    staysBehind: ['Ignored files: .env and node_modules/.'],
  });
  await expect(describe(join(source.root, 'home'))).rejects.toThrow('holds your home folder');
});

test('an unborn branch, a detached HEAD and SHA-256 move', async () => {
  const source = createWorkspace('home/app');
  source.git('init', '--object-format=sha256', '--initial-branch=trunk');
  source.write({ staged: 's', untracked: 'u' });
  source.git('add', 'staged');
  const target = createTarget();
  const unborn = await move(source, target);
  expect(unborn.git('status', '-sb')).toBe('## No commits yet on trunk\nA  staged\n?? untracked\n');
  unborn.write({ staged: 'changed' });
  unborn.commit('First');
  unborn.git('checkout', '--detach');
  const detached = await move(target, source, { workspace: unborn.info.path, folder: '~/new/place' });
  expect(detached.git('status', '-sb')).toBe('## belay/moved\n');
  expect((await detached.diff()).patch).toContain('+changed');
});

function createHistory() {
  const origin = createRepository({ 'a.txt': 'one', 'docs/b.txt': 'b' });
  origin.git('config', 'uploadpack.allowFilter', 'true');
  origin.git('checkout', '-b', 'side');
  origin.write({ side: 'side' });
  origin.git('add', '.');
  origin.git('commit', '-m', 'Side');
  origin.git('checkout', 'main');
  for (const text of ['two', 'three']) {
    origin.write({ 'a.txt': text });
    origin.git('commit', '-am', text);
  }
  return origin;
}

test.each([
  ['--depth=1', undefined],
  ['--depth=1', '--quiet'],
  ['--filter=blob:none --sparse', undefined],
  ['--filter=blob:none', '--quiet'],
  ['--quiet', '--depth=1 --sparse'],
  ['--quiet', '--filter=blob:none --no-checkout'],
  ['--config=core.autocrlf=true', '--quiet'],
])('a clone with %s moves to one with %s', async (from, to) => {
  const origin = createHistory();
  const source = createClone(origin, ...from.split(' '));
  const target = to ? createClone(origin, ...to.split(' ')) : createTarget();
  source.git('remote', 'add', 'hub', 'git@example.com:me/app.git');
  if (from === '--quiet') source.git('merge', '--no-edit', 'origin/side');
  source.write({ 'a.txt': 'four\r\n' });
  const there = await move(source, target);
  expect(there.info.main).toBe(to ? target.workspace : there.info.path);
  const converted = from.includes('autocrlf') && { 'a.txt': '0 four\n' };
  expect(readFiles(there.info.path)).toEqual({ ...readFiles(source.workspace), ...converted });
  expect(there.git(...STATUS)).toBe(' M a.txt\n');
  there.git('fsck', '--connectivity-only');
  there.git('reset', '--hard');
  expect(there.has('docs/b.txt')).toBe(source.has('docs/b.txt'));
});

const forbid = (pattern) => `hushspec: "0.1.0"\nrules:\n  forbidden_paths:\n    patterns: ["${pattern}"]\n`;

test('what cannot go is named, an ignored policy goes, and the clone supplies submodules and included files', async () => {
  const source = createRepository({
    '.gitattributes': '*.psd filter=lfs',
    'art.psd': 'pointer',
    '.gitignore': '.belay\n.env',
  });
  addSubmodule(source, { 'lib.c': 'lib' });
  const target = createClone(source);
  target.git('-c', 'protocol.file.allow=always', 'submodule', 'update', '--init');
  target.write({ '.worktreeinclude': '.env', '.env': 'THERE=1' });
  source.write({ 'nested/a': 'a', 'vendor/lib/lib.c': 'edited', key: 'k', '.belay/policy.yaml': forbid('**/key') });
  source.commit('nested');
  source.git('add', 'key');
  source.git('remote', 'add', 'run', 'ext::true');
  const { repository, staysBehind } = await source.subject.transfers.describe(toScope(source));
  expect(repository?.remotes).toEqual([]);
  expect(staysBehind.join('\n')).toMatch(/forbids: key.*this one: nested\/.*vendor\/lib.*of: art\.psd\..*: run\./s);
  const there = await move(source, target);
  expect(['.belay/policy.yaml', 'key', 'nested'].filter(there.has)).toEqual(['.belay/policy.yaml']);
  expect(['vendor/lib/lib.c', '.env'].map(there.read)).toEqual(['lib', 'THERE=1']);
});

test('a clone that lacks the carried work gets all of it from /apply, and until then it counts as unsaved', async () => {
  const source = createRepository({ 'a.txt': lines(), 'b.txt': 'b' });
  const target = createClone(source);
  source.write({ 'b.txt': 'unpushed' });
  source.git('commit', '-am', 'Unpushed');
  source.write({ 'a.txt': lines({ 5: 'carried' }), 'new.txt': 'carried' });
  const there = await move(source, target);
  expect((await there.unsaved()).join()).toMatch(/a\.txt and new\.txt.*Unpushed/);
  there.write({ 'a.txt': lines({ 5: 'carried', 6: 'since' }) });
  await there.command('/apply --yes');
  expect(readFiles(target.workspace)).toEqual(readFiles(there.info.path));
  expect(await there.unsaved()).toEqual([]);
});

test('a merge in progress, and a folder that will not do, are refused with the cause', async () => {
  const source = createHistory();
  const target = createRepository({ other: 'other' });
  const refused = (folder, cause) => expect(pack(source, target, { folder })).rejects.toThrow(cause);
  await refused(target.workspace, 'is not a clone of my project');
  await refused(target.at('other'), 'is a file');
  await refused(target.at('other/x'), 'cannot be made');
  await refused(target.at('.git/hooks/x'), 'name another');
  await refused('relative', 'begin the folder with');
  const described = await source.subject.transfers.describe(toScope(source));
  const workspace = { ...described, bytes: { ...described.bytes, files: 2 ** 50 } };
  await expect(target.subject.transfers.plan({ workspace, known: [], settings: target.settings })).rejects.toThrow(
    'make room',
  );
  source.git('merge', '--no-commit', 'side');
  await refused(undefined, 'git merge --abort');
});

test('M3: a protected file in an unpushed commit is named, and one that a remote has is not', async () => {
  const source = createClone(createRepository({ '.vscode/tasks.json': '{}' }));
  source.write({ '.envrc': 'export A=1\n' });
  source.commit();
  expect((await source.subject.transfers.describe(toScope(source))).protectedFiles).toEqual(['.envrc']);
});
