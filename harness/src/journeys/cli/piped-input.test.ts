// `--once TEXT` with something on stdin: a pipe, a file, a slow producer, or a pipe that nobody writes to.
import { spawn } from 'node:child_process';
import { writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { Command, RUNTIMES } from '../../machine.ts';
import { STORY, test } from '../testbed.ts';

/** Runs a line of shell in which "$@" is belay. Its stdin stays open. */
function shell(testbed, machine, line, args = []) {
  const child = spawn('sh', ['-c', line, 'sh', ...machine.argv(args)], { cwd: machine.workspace, env: machine.env });
  testbed.own({ close: () => child.stdin.destroy() });
  return new Command(child);
}

test.concurrent.for(RUNTIMES)('on %s piped input is appended to the text', async (runtime, { testbed, expect }) => {
  const machine = testbed.machine({ runtime });
  writeFileSync(join(machine.workspace, 'data'), '\tfrom a file 🎉');
  const line = `echo data | "$@" 'summarise this' && "$@" second <data && "$@" '  under nohup' 0>/dev/null`;
  const outcome = await shell(testbed, machine, line, ['--once']).done;
  expect(outcome).toEqual({ status: 0, stdout: 'Noted.\n'.repeat(3), stderr: '' });
  expect(testbed.prompts().map((prompt) => prompt.trimEnd())).toEqual([
    'summarise this\n\ndata',
    'second\n\n\tfrom a file 🎉',
    '  under nohup',
  ]);
});

test.concurrent('a slow producer is waited for, and bytes that are not UTF-8 are reported', async ({
  testbed,
  expect,
}) => {
  const command = shell(testbed, testbed.machine(), 'exec "$@"', ['--once', 'read']);
  command.child.stdin.write('first\n');
  await command.says(/Reading stdin/);
  command.child.stdin.end(Buffer.from('café', 'latin1'));
  expect(await command.done).toMatchObject({ status: 0, stderr: expect.stringContaining('not UTF-8') });
  expect(testbed.prompts()).toEqual(['read\n\nfirst\ncaf\ufffd']);
});

test.concurrent('a pairing code is not sent, and a stdin that then stays silent does not hang', async ({
  testbed,
  expect,
}) => {
  const relay = await testbed.relay();
  const remote = testbed.machine();
  const { name, code } = await remote.serve(relay.url);
  const args = ['--at', name, '--relay', relay.url, '--once'];
  expect(await testbed.device().run([...args, 'one'], { input: `${code}\ndata` })).toMatchObject({ status: 0 });
  const silent = shell(testbed, testbed.device(), 'exec "$@"', [...args, 'two']);
  silent.child.stdin.write(`${/code +(\S+)/.exec(await remote.output(['pair']))[1]}\n`);
  expect(await silent.done).toMatchObject({ status: 0, stderr: expect.stringContaining('Nothing came on stdin') });
  expect(testbed.prompts()).toEqual(['one\n\ndata', 'two']);
});

test.concurrent('a device that is already paired leaves a piped code out, and says so', async ({ testbed, expect }) => {
  const { remote, local, at } = await testbed.pair();
  const code = /code +(\S+)/.exec(await remote.output(['pair']))[1];
  const leftOut = { status: 0, stderr: expect.stringContaining('pairing code, and was left out') };
  expect(await local.run([...at, '--once', 'again'], { input: `${code}\n` })).toMatchObject(leftOut);
  expect(await local.run([...at, '--once', '-'], { input: `${code}\r\ndata` })).toMatchObject(leftOut);
  expect(await local.run([...at, '--once', 'log'], { input: '2024-01-02\nup' })).toMatchObject({ stderr: '' });
  expect(testbed.prompts()).toEqual(['again', 'data', 'log\n\n2024-01-02\nup']);
});

test.concurrent('data that arrives after the message was sent fails the command', async ({ testbed, expect }) => {
  const command = shell(testbed, testbed.machine(), 'exec "$@"', ['--once', 'a story']);
  await command.says(new RegExp(STORY.start));
  await new Promise((resolve) => command.child.stdin.end('too late', resolve));
  testbed.gate.open();
  expect(await command.done).toMatchObject({ status: 1, stderr: expect.stringContaining('was not sent') });
});
