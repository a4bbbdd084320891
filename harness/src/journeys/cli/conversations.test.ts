// Switching between conversations, forking them and removing them.
import { execFileSync } from 'node:child_process';
import { existsSync, globSync, readdirSync, readFileSync, statSync } from 'node:fs';
import { join } from 'node:path';
import type { Machine } from '../../machine.ts';
import { HOST, pairOverSsh, put } from '../../ssh/hosts.ts';
import { bash, CONNECTED, isRunning, open, STORY, talk, test } from '../stage.ts';

const begin = async (machine: Machine, text: string, ...args: string[]): Promise<string> =>
  (await machine.json(['chat', '--new', '--once', '-', ...args], { input: text })).conversation;

const stored = ({ belayHome }: Machine, name: string) =>
  [name, `${name}-wal`].map((file) => join(belayHome, file)).filter(existsSync);
const bytes = (files: string[]) => files.reduce((sum, file) => sum + statSync(file).size, 0);
const mention = (files: string[], text: string) => files.some((file) => readFileSync(file).includes(text));

test.concurrent('resume and /resume search, mark waiting conversations, and share one ssh login', async ({
  stage,
  expect,
}) => {
  const { far, near, sshd } = await pairOverSsh(stage);
  await begin(far, 'about apples');
  await far.run(['chat', '--new', '--once', 'tally the pears']);
  await begin(far, 'about plums');
  await far.start(['chat', '--new', '--once', 'a story']).says(new RegExp(STORY.start));
  await near.run(['ls', ...HOST]);
  const logins = sshd.connections;

  const window = near.window(['resume', '--host', 'devbox:app']);
  await window.shows(/▸ tally the pears +\? waiting for you.*\n +a story +● running.*\n +about plums/);
  window.type('APPLES');
  await window.shows('1 of 1');
  window.type('\r');
  await window.shows('▌ about apples');
  await window.shows(CONNECTED);

  window.type('/resume pea');
  await window.shows(/▸ tally the pears +\? waiting for you/);
  window.type('\r');
  await window.answer('y');
  await window.shows('Tallied.');
  await window.send('/resume quinces');
  await window.shows('No other conversation matches');
  expect(sshd.connections).toBe(logins + 1);
});

test.concurrent('a fork has the history so far and no more, and keeps it when its parent is removed', async ({
  stage,
  expect,
}) => {
  const machine = stage.machine();
  const git = (...args: string[]) =>
    execFileSync('git', ['-c', 'user.name=A', '-c', 'user.email=a@b', ...args], { cwd: machine.workspace });
  put(machine, 'app/work.txt', 'uncommitted');
  git('init', '-q');
  git('commit', '-qm', 'First', '--allow-empty');
  stage.model.script('long', [{ text: `${'word '.repeat(20_000)}needle`, chunkSize: 20_000 }]);
  const parent = await begin(machine, `a long start${' padding'.repeat(1000)} haystack`);
  const window = await open(machine);
  await window.send('/fork');
  await window.shows(`This is a fork of ${parent.slice(0, 8)}`);
  await machine.run(['chat', '--conversation', parent, '--once', 'parent only']);
  await talk(window, 'child only');
  await window.send('/fork --worktree');
  await window.shows('app-fork-1 ·');
  await window.send('!cat work.txt; echo; pwd');
  await window.shows(`│ uncommitted\n  │ ${machine.workspace}-fork-1`);

  const { conversations } = await machine.json(['ls']);
  for (const { id } of conversations.slice(1)) expect((await machine.run(['rm', id])).status).toBe(0);
  await talk(window, 'grandchild');
  const seen = JSON.stringify(stage.model.requests().at(-1)?.messages);
  expect(seen).toMatch(/haystack.*needle.*child only.*-fork-1.*grandchild/);
  expect(seen).not.toContain('parent only');
  expect((await machine.run(['export', conversations[0].id])).stdout).toMatch(
    /haystack.*needle.*child only.*grandchild/s,
  );
  await window.send('/search haystack');
  await window.shows(/#1 .* haystack/);
  await window.send('/search needle word');
  await window.shows('#1 reply');
  expect(mention(stored(machine, 'engine.db'), 'parent only')).toBe(false);

  await machine.run(['rm', conversations[0].id]);
  expect(await window.exited).toBe(1);
  expect(mention(stored(machine, 'engine.db'), 'haystack')).toBe(false);
  expect(existsSync(`${machine.workspace}-fork-1/work.txt`)).toBe(true);
});

test.concurrent('rm refuses a running turn, and --force ends it, closes its windows and deletes its data', async ({
  stage,
  expect,
}) => {
  const { far, near, at } = await stage.pair();
  stage.model.script('linger', [bash('echo $$ > pid; sleep 600')]);
  const kept = await begin(far, 'keep me');
  const id = await begin(near, 'bulky '.repeat(30_000), ...at, '--attach', put(near, 'photo.bin', 'pixels'));
  const window = await open(near, at);
  await window.send('linger');
  await window.answer('y');
  await window.send('never run');
  await window.shows('queued: never run');
  await expect.poll(() => existsSync(join(far.workspace, 'pid'))).toBe(true);
  await window.send('/fork');
  await window.shows('A turn is under way');
  window.type('half a thought');
  await window.shows('› half a thought');
  expect(mention(stored(near, 'device.db'), 'bulky')).toBe(true);
  expect(bytes(stored(far, 'engine.db'))).toBeGreaterThan(400_000);

  expect(await near.run(['rm', id, ...at])).toMatchObject({ status: 1, stderr: expect.stringContaining('--force') });
  expect(await near.run(['rm', id.slice(0, 6), '--force', ...at])).toMatchObject({ status: 0, stdout: 'never run\n' });
  expect(await window.exited).toBe(1);
  expect(window.text).toContain(`Conversation ${id.slice(0, 8)} was removed`);
  expect(isRunning(Number(readFileSync(join(far.workspace, 'pid'), 'utf8')))).toBe(false);
  expect(mention([...stored(far, 'engine.db'), ...stored(near, 'device.db')], 'bulky')).toBe(false);
  expect(bytes(stored(far, 'engine.db'))).toBeLessThan(200_000);
  expect(readdirSync(join(far.belayHome, 'conversations'))).not.toContain(id);
  expect((await far.json(['ls'])).conversations).toMatchObject([{ id: kept }]);
  expect((await far.run(['chat', '--conversation', id, '--once', 'hello'])).stderr).toContain('was removed');

  // Text typed for a conversation that is removed while the device is offline returns to the composer.
  const next = await open(near, at);
  await next.shows(/▌ keep me.*is in the composer.*› half a thought/s);
  await far.run(['serve', '--stop']);
  await next.shows('reconnecting to');
  next.type('\r');
  await next.shows('waiting to send: half a thought');
  await next.kill();
  await far.run(['rm', kept]);
  await far.run(['serve', '--detach', '--relay', (await stage.relay()).url]);
  const last = await open(near, at);
  await last.shows(new RegExp(`sent to ${kept.slice(0, 8)} is in the composer.*› half a thought`, 's'));
  expect(mention(stored(near, 'device.db'), 'keep me')).toBe(false);
  expect(stage.prompts()).not.toContain('half a thought');
  expect((await far.json(['ls'])).conversations.map(({ id }: { id: string }) => id)).not.toContain(kept);
});

test.concurrent('an attachment is kept until the last fork that refers to it is removed', async ({ stage, expect }) => {
  const { far, near, at } = await stage.pair();
  const parent = await begin(near, 'look', ...at, '--attach', put(near, 'photo.txt', 'pixels'));
  const folder = join(far.belayHome, 'conversations', parent);
  const [path = ''] = globSync(join(folder, '**', '*photo.txt'));
  stage.model.script('again', [{ calls: [{ tool: 'read', args: { path } }] }, { text: 'Seen.' }]);
  const window = await open(near, at);
  await window.send('/fork');
  await window.shows('Fork of look');
  await near.run(['rm', parent, ...at]);
  await talk(window, 'again', 'Seen.');
  expect(JSON.stringify(stage.model.requests().at(-1)?.messages.at(-1))).toContain('pixels');
  await far.run(['rm', (await far.json(['ls'])).conversations[0].id]);
  expect(existsSync(folder)).toBe(false);
});
