// Recording and restoring real workspaces.
import * as fs from 'node:fs';
import { join } from 'node:path';
import { expect, test } from 'vitest';
import { contents, createWorkspace } from './test-workspace.ts';

const forbid = (pattern) => `hushspec: "1.0.0"\nrules:\n  forbidden_paths:\n    patterns: ["${pattern}"]\n`;

test('bytes, modes, links and odd names come back exactly, and the repository is neither touched nor run', async () => {
  const here = createWorkspace();
  const { write, at, git, workspace } = here;
  const odd = ['-rf', 'a\nb', ':(glob)*', 'é "q"\\', 'git~1'];
  write({ 'crlf.txt': 'a\r\nb\n$Id: x $', 'run.sh': 'x', key: 'k', swap: 'file', 'tree/leaf': 'l', plain: 'p' });
  here.commit();
  write({ '.gitattributes': '* text=auto eol=crlf ident filter=x\n', bin: Buffer.from([0, 255, 13, 10]) });
  write(Object.fromEntries(odd.map((name) => [name, name])));
  // Other systems refuse a name that is not UTF-8.
  const raw = Buffer.from(at(process.platform === 'linux' ? 'caf\xe9' : 'cafe'), 'latin1');
  fs.writeFileSync(raw, 'raw');
  fs.chmodSync(at('run.sh'), 0o755);
  fs.chmodSync(at('key'), 0o600);
  fs.symlinkSync('nowhere', at('link'));
  git('config', 'core.autocrlf', 'true');
  const ran = here.trap();
  const outside = join(here.root, 'outside');
  fs.mkdirSync(outside);
  fs.writeFileSync(join(outside, 'leaf'), 'not of the workspace');
  const before = contents(workspace);
  await here.turn(() => {
    write(Object.fromEntries([...odd, 'key', 'swap', 'tree', 'link'].map((name) => [name, null])));
    write({ 'crlf.txt': 'new\n', bin: 'text', 'swap/in': 'now a folder', link: 'now a file', 'new/deep/file': 'n' });
    fs.rmSync(raw);
    fs.chmodSync(at('run.sh'), 0o644);
    fs.symlinkSync(outside, at('tree'));
  });
  const after = contents(workspace);

  const { said, diff } = await here.command('/undo');
  expect(contents(workspace)).toEqual(before);
  expect(diff).toContain('delete    new/deep/file\n');
  expect(diff).toContain('recreate  "a\\nb"\n');
  expect(said).toMatch(/The person put .*crlf\.txt.* back to checkpoint 1/s);
  expect((await here.command('/undo')).title).toMatch(/^Undo “\/undo”/);
  expect(contents(workspace)).toEqual(after);
  expect(fs.readFileSync(join(outside, 'leaf'), 'utf8')).toBe('not of the workspace');
  expect(here.recorded()).not.toContain('not of the workspace');
  expect(ran()).toBe(false);
});

test('W1: an ignored file goes back only if a call changed it, whichever way .gitignore changed', async () => {
  const here = createWorkspace();
  here.write({
    '.gitignore': '.env\nbuild/\n*.pyc\n',
    '.env': 'mine',
    'build/out': 'o',
    'pkg/a.pyc': 'c',
    notes: 'old',
  });
  await here.turn({ '.gitignore': 'notes\nlog\n', notes: 'new', log: 'l', 'pkg/a.py': 'source' });
  here.write({ '.env': 'mine too' });
  expect((await here.command('/diff')).said).toMatch(/^4 files changed.*not shown:\nadded +log\nchanged +notes\n/s);
  const { title } = await here.command('/restore 1');
  expect(title).toContain(
    'These were ignored or not recorded, so they stay as they are: .env, build/out and pkg/a.pyc.',
  );
  expect(['.env', 'build/out', 'pkg/a.pyc', 'notes'].map(here.read)).toEqual(['mine too', 'o', 'c', 'old']);
  expect(['pkg/a.py', 'log'].map(here.has)).toEqual([false, false]);
});

test('a file does not come back in the place of a folder that holds an ignored one', async () => {
  const here = createWorkspace();
  here.write({ '.gitignore': '*.log\n', out: 'a file' });
  await here.turn(() => {
    here.write({ out: null });
    here.write({ 'out/b': 'goes' });
  });
  here.write({ 'out/a.log': 'kept' });
  expect((await here.command('/undo')).title).toContain('stay as they are: out.');
  expect(fs.readdirSync(here.at('out'))).toEqual(['a.log']);
});

test("W2: /undo leaves the user's edits alone, and /restore names those that it would take back", async () => {
  const here = createWorkspace();
  here.write({ a: '0', b: '0', c: '0' });
  await here.turn({ a: '1' });
  here.write({ c: 'mine' });
  await here.turn({});
  await here.turn({ a: '2', b: '2' });
  here.write({ b: 'mine', d: 'mine' });
  expect(here.subject.list('one').map(({ gist }) => gist)).toEqual(['turn 3', 'turn 1']);
  expect((await here.command('/diff last')).said).toMatch(/^2 files changed.*-1\n.*\+2\n/s);
  expect((await here.command('/restore 1', () => false)).title).toContain('this conversation to b, c and d.');
  expect((await here.command('/undo')).title).toContain('stays as it is: b.');
  expect(['a', 'b', 'c', 'd'].map(here.read)).toEqual(['1', 'mine', 'mine', 'mine']);
  await here.command('/restore 2');
  expect(here.read('b')).toBe('0');
  expect((await here.command('/restore 9')).said).toContain('There is no checkpoint 9');
});

test('nothing is restored if the change is no longer the one that was shown', async () => {
  const here = createWorkspace();
  await here.turn({ a: 'turn', b: 'turn' });
  const { said } = await here.command('/undo', () => here.write({ b: 'mine' }));
  expect(said).toContain('changed while the question waited');
  expect(['a', 'b'].map(here.read)).toEqual(['turn', 'mine']);
  expect(here.subject.list('one')).toHaveLength(1);
});

test('a restore that a crash cut short is not run again, and can be undone (E3)', async () => {
  const here = createWorkspace();
  here.write({ a: '0', b: '0' });
  await here.turn({ a: '1', b: '1' });
  const { turn } = here.next({ task: { name: 'undo', argument: '' } });
  await here.subject.run(turn);
  // What the disk holds if the engine dies between the two files.
  here.write({ b: '1', '.belay-restoring-0': '' });
  expect((await here.command('/undo', undefined, { id: turn.id })).said).toMatch(/stopped part.*\/restore 2 puts/s);
  expect(here.read('b')).toBe('1');
  await here.command('/restore 2');
  expect(fs.readdirSync(here.workspace).map(here.read)).toEqual(['1', '1']);
});

test("a subfolder keeps its repository's rules, and nested repositories and submodules keep theirs", async () => {
  const here = createWorkspace('home/project/app');
  here.write({ '../.gitignore': '*.gen\n', '../other': '0', 'forced.gen': '0', 'skip.gen': '0', 'module/m': '0' });
  here.commit('module');
  here.commit('..');
  here.git('add', '--force', 'forced.gen');
  here.write({ 'nested/n': '0', 'nested/.gitignore': 'own\n', 'nested/own': '0' });
  here.commit('nested');
  const names = ['forced.gen', 'module/m', 'nested/n', 'nested/own', 'skip.gen', '../other'];
  await here.turn(Object.fromEntries(names.map((name) => [name, '1'])));
  expect((await here.command('/undo')).diff).toMatch(/not shown:\nrevert +nested\/own\nrevert +skip\.gen\n\n/);
  expect(names.map(here.read).join('')).toBe('000001');
});

test('a workspace that its enclosing repository ignores is recorded all the same', async () => {
  const here = createWorkspace('home/project/scratch');
  here.write({ '../.gitignore': 'scratch\n', a: '0' });
  here.commit('..');
  await here.turn({ a: '1' });
  await here.command('/undo');
  expect(here.read('a')).toBe('0');
});

test('a submodule whose repository is broken is recorded as a plain folder', async () => {
  const here = createWorkspace();
  here.write({ 'module/m': '0' });
  here.commit('module');
  here.commit();
  here.write({ 'module/.git/HEAD': null });
  await here.turn({ 'module/m': '1' });
  await here.command('/undo');
  expect(here.read('module/m')).toBe('0');
});

test('what is outside the workspace or forbidden is not recorded, and no key is shown (S6, E4)', async () => {
  const here = createWorkspace('home');
  here.write({ '.ssh/id': 'PRIVATE', 'state/keys': 'PRIVATE', 'app/.env': 'PRIVATE', 'app/.rc': '0', late: 'LATE' });
  fs.writeFileSync(here.home.policy, forbid('**/.env'));
  await here.turn({ '.profile': 'PRIVATE', 'app/.env': 'PRIVATE 2', 'app/.rc': 'sk-not-to-be-shown ```', late: '' });
  expect(here.recorded()).toContain('LATE');
  expect(here.recorded()).not.toContain('PRIVATE');
  fs.writeFileSync(here.home.policy, forbid('**/late'));
  const { said } = await here.command('/diff');
  expect(said).toMatch(/^1 file changed.*````diff.*\+\[redacted by belay\]/s);
  expect(said).not.toMatch(/LATE|PRIVATE/);
  await here.command('/restore 1');
  expect(['.profile', 'app/.env', 'app/.rc', 'late'].map(here.read)).toEqual(['PRIVATE', 'PRIVATE 2', '0', '']);
});

test('a huge file, a huge workspace and a missing git are each reported once, and fail no turn', async () => {
  const here = createWorkspace();
  const grow = (name, mib) => {
    here.write({ [name]: '' });
    fs.truncateSync(here.at(name), mib * 2 ** 20);
  };
  const without = { conversation: 'two', settings: { PATH: here.root } };
  expect(await here.turn({}, without)).toContain('There is no git');
  expect(await here.turn({}, without)).toBe('');
  grow('video', 17);
  expect(await here.turn({ a: '1' })).toContain('will not cover video');
  expect(await here.turn({ video: 'small now' })).toBe('');
  await here.command('/restore 1');
  expect(here.read('video')).toBe('small now');
  for (let number = 0; number < 70; number++) grow(`part-${number}`, 15);
  expect(await here.turn({})).toContain('over 1 GiB of new files');
  expect(await here.turn({})).toBe('');
});

test("W1: the user's own files are recorded in an ignored folder that only looks rebuildable", async () => {
  const here = createWorkspace();
  const own = { 'scratch/build/notes.md': 'mine', 'project/main.py': 'mine', 'dist/CNAME': 'mine' };
  here.write({ ...own, '.gitignore': 'scratch\nproject\ndist\n', 'project/pyvenv.cfg': '' });
  here.write({ 'dist/app.js': new Uint8Array(5 * 2 ** 20) });
  here.git('init', 'dist');
  await here.turn(Object.fromEntries(Object.keys(own).map((name) => [name, null])));
  await here.command('/undo');
  expect(Object.keys(own).filter(here.has)).toEqual(Object.keys(own));
});

test("W1: a tool's folder that ignores its own contents is left out whole, so that commands can write it", async () => {
  const here = createWorkspace();
  for (const folder of ['env', '.mypy_cache', 'notes'])
    here.write({ [`${folder}/.gitignore`]: '*', [`${folder}/lib/file`]: `of ${folder}` });
  here.write({ 'env/pyvenv.cfg': '', '.mypy_cache/CACHEDIR.TAG': '' });
  const { turn } = here.next();
  await here.subject.beforeChange(turn);
  expect(here.subject.listUnrecorded(turn)?.toSorted()).toEqual(['.mypy_cache', 'env'].map(here.at));
  expect(here.recorded()).toContain('of notes');
});

test('W1: a command that took the workspace past a limit can be undone as soon as its output is removed', async () => {
  const here = createWorkspace();
  here.write({ draft: 'mine' });
  await here.turn(() => {
    here.write({ draft: null });
    for (let number = 0; number < 70; number++) {
      here.write({ [`out/${number}`]: '' });
      fs.truncateSync(here.at(`out/${number}`), 15 * 2 ** 20);
    }
  });
  expect((await here.command('/undo')).said).toContain('over 1 GiB of new files');
  here.write({ out: null });
  await here.command('/undo');
  expect(here.read('draft')).toBe('mine');
});

test('a long diff names every file, and the file that has all of it', async () => {
  const here = createWorkspace();
  await here.turn({ a: 'line\n'.repeat(100_000), z: 'the end\n' });
  const { diff } = await here.command('/undo', () => false);
  expect(diff).toContain('delete    z\n');
  expect(fs.readFileSync(/The whole diff is in (.*)/.exec(diff)[1], 'utf8')).toContain('-the end');
});

test('conversations in one workspace are warned of each other, and deleting one frees only its own files', async () => {
  const here = createWorkspace();
  const two = { conversation: 'two' };
  await here.turn(async () => {
    here.write({ a: 'of one' });
    await here.turn({ b: 'of both' }, two);
    here.write({ a: 'ONLY ONE' });
  });
  expect((await here.command('/undo', () => false)).title).toContain('Another conversation was working here');
  here.write({ a: 'mine' });
  expect(here.recorded()).toContain('ONLY ONE');
  await here.subject.forget('one', here.workspace, here.settings);
  expect(here.recorded()).not.toContain('ONLY ONE');
  await here.command('/restore 1', undefined, two);
  expect([here.read('a'), here.has('b')]).toEqual(['of one', false]);
  fs.rmSync(here.workspace, { recursive: true });
  await here.subject.forget('two', here.workspace, here.settings);
  expect([here.recorded(), here.subject.list('two')]).toEqual(['', []]);
});
