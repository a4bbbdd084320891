// The commands around a conversation: ls, export, status, and usage errors.
import { existsSync, mkdirSync } from 'node:fs';
import { dirname, join } from 'node:path';
import { BUNDLE } from '../../machine.ts';
import { startTestRelay } from '../../relays.ts';
import { test } from '../testbed.ts';

test.concurrent('ls and export show the same conversations here and through the relay', async ({ testbed, expect }) => {
  const { remote, local, name, at } = await testbed.pair();
  mkdirSync(join(remote.workspace, 'sub'));
  const { conversation } = await local.json([...at, '--once', 'tally', '--yes']);
  await local.run(['--at', `${name}:sub`, '--once', 'below']);
  const listed = await remote.json(['ls']);
  expect(listed.conversations).toMatchObject([
    { title: 'below', workspace: join(remote.workspace, 'sub') },
    { title: 'tally', workspace: remote.workspace, id: conversation },
  ]);
  expect(await local.json(['ls', ...at])).toEqual(listed);
  expect((await remote.run(['ls'])).stdout).toMatch(/^\w{8} +just now +1 message +~\/app\/sub +below\n/);
  const { stdout } = await local.run(['export', ...at]);
  expect(stdout).toMatch(/^# tally.*echo ran >> tally\.txt.*Tallied\./s);
  expect((await remote.run(['export', conversation.slice(0, 8)], { cwd: remote.home })).stdout).toBe(stdout);
  expect((await remote.json(['export'])).entries.at(-1)).toMatchObject({ kind: 'end', outcome: 'done' });
});

test.concurrent.for([
  [['chta'], '"chta" is not a command: try `belay chat`.'],
  [['relay', 'deplyo'], '"deplyo" is not a command: try `belay relay deploy`.'],
  [['devices', 'revoke'], '`belay devices revoke --help` shows'],
  [['chat'], 'needs a terminal'],
  [['--yes'], 'are for --once'],
  [['--once', ' '], 'The message is empty'],
  [['--relay', 'http://127.0.0.1:1', '--once', 'hi'], '--relay is for --at'],
  [['--new', '--conversation', 'abc'], 'cannot be used with'],
  [['--model', ' ', '--once', 'hi'], 'A model is named like'],
  [['relay', '--listen', 'nowhere'], 'HOST:PORT'],
] as const)('belay %j is a usage error, and starts no engine', async ([args, sentence], { testbed, expect }) => {
  const machine = testbed.device();
  expect(await machine.run(args)).toMatchObject({ status: 2, stdout: '', stderr: expect.stringContaining(sentence) });
  expect(existsSync(join(machine.belayHome, 'engine.db'))).toBe(false);
});

test.concurrent('doctor recognises a relay that also serves the page', async ({ testbed, expect }) => {
  const relay = await startTestRelay('node', { page: join(dirname(BUNDLE), 'web') });
  testbed.own(relay);
  const { checks } = await testbed.machine().json(['doctor'], { env: { BELAY_RELAY: relay.url } });
  expect(checks).toContainEqual({ name: 'relay', status: 'ok', detail: `${relay.url} answers` });
});

test.concurrent('a deleted working folder and an unwritable stdout each give a one-line error', async ({
  testbed,
  expect,
}) => {
  const inShell = (script: string) => testbed.device({ under: ['sh', '-c', script, 'sh'] });
  const gone = await inShell('mkdir gone && cd gone && rmdir ../gone && exec "$@"').run(['ls']);
  expect(gone).toMatchObject({ status: 1, stderr: 'The current folder no longer exists: `cd` to one that does.\n' });
  if (!existsSync('/dev/full')) return;
  const machine = inShell('exec "$@" > /dev/full');
  for (const args of [['--once', 'hi', '--json'], ['ls'], ['export']]) {
    const { status, stderr } = await machine.run(args);
    expect([status, stderr.split('\n').at(-2)]).toEqual([1, expect.stringContaining('could not be written (ENOSPC)')]);
  }
});
