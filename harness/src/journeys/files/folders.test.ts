// Attaching a folder from a remote window: what is sent, what is left out, and what becomes of it.
import { execFileSync } from 'node:child_process';
import { randomBytes } from 'node:crypto';
import * as fs from 'node:fs';
import { dirname, join } from 'node:path';
import { startFaultProxy } from '../../fault-proxy.ts';
import { RUNTIMES } from '../../machine.ts';
import { until } from '../../until.ts';
import { open, talk, test } from '../testbed.ts';

const MIB = 1024 * 1024;
const KEY = '-----BEGIN OPENSSH PRIVATE KEY-----\nabc\n';

const git = (cwd, ...args) => execFileSync('git', args, { cwd, stdio: 'ignore' });
const landed = (machine) => fs.globSync(join(machine.belayHome, 'conversations', '*', 'attachments', '*'));
const paste = (text) => `\x1b[200~${text}\x1b[201~`;
const contents = (folder) =>
  execFileSync('find', [folder, '!', '-type', 'd', '-printf', '%P\\0'], { encoding: 'utf8' })
    .split('\0')
    .slice(0, -1)
    .sort();

function write(folder, files) {
  for (const [name, bytes] of Object.entries(files)) {
    fs.mkdirSync(dirname(join(folder, name)), { recursive: true });
    fs.writeFileSync(join(folder, name), bytes);
  }
  return folder;
}

test.concurrent.for(RUNTIMES)(
  'on %s, a folder arrives without what git ignores, secrets and links that lead out',
  async (runtime, { testbed, expect }) => {
    const { remote, local, at } = await testbed.pair({ runtime });
    const odd = [
      '報告 🎉.txt',
      'a\nb',
      '-rf',
      'back\\slash',
      ' "q" ',
      '..dots',
      `${'é'.repeat(120)}/${'x'.repeat(255)}`,
    ];
    const large = randomBytes(3 * MIB);
    write(local.workspace, { '.gitignore': '*.log\nbuilt/\n', 'outside/a': 'OUTSIDE' });
    const folder = write(join(local.workspace, 'my lib'), {
      ...Object.fromEntries(odd.map((name) => [name, name])),
      ...{ 'run.sh': '', large, 'tracked.log': '', 'a.log': '', 'built/a': '', deleted: '', 'swapped/a': '' },
      ...{ '.env': 'A=1', '.env.example': 'A=', 'keys/deploy': KEY },
    });
    git(local.workspace, 'init');
    git(folder, 'add', '--force', 'tracked.log', 'deleted', 'swapped', '.env');
    git(write(join(folder, 'nested'), { '.gitignore': 'own\n', own: '', kept: '' }), 'init');
    for (const name of ['deleted', 'swapped']) fs.rmSync(join(folder, name), { recursive: true });
    const links = { swapped: '../outside', history: 'nested/.git', 'nested/run': join(folder, 'run.sh'), self: '.' };
    for (const [name, target] of Object.entries(links)) fs.symlinkSync(target, join(folder, name));
    fs.chmodSync(join(folder, 'run.sh'), 0o755);
    fs.writeFileSync(Buffer.concat([Buffer.from(`${folder}/latin`), Buffer.of(0xe9)]), '');
    execFileSync('mkfifo', [join(folder, 'pipe')]);

    const { status, stderr } = await local.run([...at, '--attach', 'my lib', '--once', 'look']);
    expect(stderr).toContain('as secrets: .env, keys/deploy.');
    expect(stderr).toContain('as links that lead out: history, swapped.');
    expect(stderr).toContain('as names that are not UTF-8: latin');
    expect([status, stderr.includes('too old')]).toEqual([0, false]);
    const [path] = landed(remote);
    expect(path).toMatch(/\/\d{8}T\d{6}Z-[0-9a-f]{8}-my lib$/);
    expect(testbed.prompts()).toEqual([`look\n[Attached: ${path}]`]);
    const plain = ['.env.example', 'large', 'nested/.gitignore', 'nested/kept', 'run.sh', 'tracked.log'];
    expect(contents(path)).toEqual([...odd, ...plain, 'nested/run', 'self'].sort());
    expect(fs.readFileSync(join(path, 'large')).equals(large)).toBe(true);
    expect(fs.readlinkSync(join(path, 'nested/run'))).toBe('../run.sh');
    expect(['run.sh', 'large'].map((name) => fs.statSync(join(path, name)).mode & 0o100)).toEqual([0o100, 0]);

    // An unchanged folder is stored once, unless the agent has changed the engine's copy.
    await local.output([...at, '--attach', 'my lib', '--once', 'again']);
    expect(landed(remote)).toEqual([path]);
    fs.writeFileSync(join(path, 'nested/kept'), 'edited');
    await local.output([...at, '--attach', 'my lib', '--once', 'afresh']);
    await local.output([...at, '--new', '--attach', 'my lib', '--once', 'elsewhere']);
    const copies = landed(remote).map((each) => fs.readFileSync(join(each, 'nested/kept'), 'utf8'));
    expect(copies.sort()).toEqual(['', '', 'edited']);
    const temporary = [join(local.belayHome, 'outgoing'), join(remote.belayHome, 'incoming')];
    expect(temporary.flatMap(contents)).toEqual([]);
  },
);

test.concurrent('a dropped folder outside a repository is sent, and kept until its last fork is removed', async ({
  testbed,
  expect,
}) => {
  const { remote, local, at } = await testbed.pair();
  const folder = write(join(local.home, 'notes'), { '.gitignore': '*.log\n', 'a.log': '', 'b/c': 'x', '.env': 'A=1' });
  // An empty .git makes no repository.
  fs.mkdirSync(join(local.home, '.git'));
  const window = await open(local, at, { columns: 200 });
  window.type(paste(folder));
  await window.shows('+ notes/');
  await talk(window, 'look');
  await window.shows('as secrets: .env.');
  const [path] = landed(remote);
  expect(contents(path)).toEqual(['.gitignore', 'b/c']);

  const [{ id: parent }] = (await remote.json(['ls'])).conversations;
  await window.send('/fork');
  await window.shows('Fork of look');
  await remote.output(['rm', parent]);
  expect(contents(path)).toEqual(['.gitignore', 'b/c']);
  await remote.output(['rm', (await remote.json(['ls'])).conversations[0].id]);
  expect(fs.existsSync(join(remote.belayHome, 'conversations', parent))).toBe(false);
});

test.concurrent('in a local window, a pasted folder stays text', async ({ testbed }) => {
  const machine = testbed.machine();
  const window = await open(machine);
  window.type(paste(machine.workspace));
  await window.shows(`› ${machine.workspace}`);
});

test.concurrent('a home folder is sent without its dot files', async ({ testbed, expect }) => {
  const { remote, local, at } = await testbed.pair();
  write(local.home, { '.aws/credentials': 'x', 'app/.editorconfig': '' });
  await local.output([...at, '--attach', '~', '--once', 'look']);
  expect(landed(remote).map(contents)).toEqual([['app/.editorconfig']]);
});

test.concurrent('a folder that is empty or over a limit is refused, and the draft stays', async ({
  testbed,
  expect,
}) => {
  const { remote, local, at } = await testbed.pair();
  const many = Array.from({ length: 5_001 }, (_, index) => [`many/${index}/a`, '']);
  write(local.workspace, { '.gitignore': 'built\n', 'built/a': '', 'secret/.env': '', 'huge/a': '' });
  git(write(local.workspace, Object.fromEntries(many)), 'init');
  fs.truncateSync(join(local.workspace, 'huge/a'), 512 * MIB + 1);
  const [empty, over] = ['has nothing to send', '10,000 files and subfolders and 512 MiB'];
  const sentences = { built: empty, secret: empty, '.git': empty, huge: over, many: over };
  for (const [path, sentence] of Object.entries(sentences)) {
    const outcome = await local.run([...at, '--attach', path, '--once', 'hello']);
    expect(outcome).toMatchObject({ status: 1, stderr: expect.stringContaining(sentence) });
  }
  const window = await open(local, [...at, '--attach', 'built'], { columns: 200 });
  await window.send('hello');
  await window.shows(empty);
  await window.shows(/\+ built\/.*› hello/s);
  expect([landed(remote), testbed.prompts()]).toEqual([[], []]);
});

test.concurrent('C5: a folder appears whole and once, after a cut connection and a crash while unpacking', async ({
  testbed,
  expect,
}) => {
  const { url } = await testbed.relay();
  const link = testbed.own(await startFaultProxy(url));
  const { remote, local, at } = await testbed.pair({ via: { remote: url, local: link.url } });
  const names = Array.from({ length: 2_000 }, (_, index) => `${index}`).sort();
  write(join(local.workspace, 'data'), Object.fromEntries(names.map((name) => [name, randomBytes(2_000)])));
  const found = (pattern) => fs.globSync(join(remote.belayHome, pattern));
  const window = await open(local, [...at, '--attach', 'data']);
  const engine = await remote.enginePid();
  link.limit(16_000_000);
  await window.send('look');
  await until(() => found('incoming/*').some((path) => fs.statSync(path).size > MIB));
  link.reset();
  expect(landed(remote)).toEqual([]);
  await until(() => found('unpacking/*').length > 0);
  process.kill(engine, 'SIGKILL');
  expect([landed(remote), testbed.prompts()]).toEqual([[], []]);
  await window.shows('Noted.');
  expect(landed(remote).map(contents)).toEqual([names]);
  expect([testbed.prompts().length, found('unpacking/*')]).toEqual([1, []]);
});
