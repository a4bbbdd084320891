// `--once TEXT` with something on stdin: a pipe, a file, a slow producer, or a pipe that nobody writes to.
import { spawn } from 'node:child_process';
import { writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { Command, RUNTIMES } from '../../machine.ts';
import { STORY, test } from '../stage.ts';

/** Runs a line of shell in which "$@" is belay. Its stdin stays open. */
function shell(stage, machine, line, args = []) {
  const child = spawn('sh', ['-c', line, 'sh', ...machine.argv(args)], { cwd: machine.workspace, env: machine.env });
  stage.own({ close: () => child.stdin.destroy() });
  return new Command(child);
}

test.concurrent.for(RUNTIMES)('on %s piped input is appended to the text', async (runtime, { stage, expect }) => {
  const machine = stage.machine({ runtime });
  writeFileSync(join(machine.workspace, 'data'), '\tfrom a file 🎉');
  const line = `echo data | "$@" 'summarise this' && "$@" second <data && "$@" '  under nohup' 0>/dev/null`;
  const outcome = await shell(stage, machine, line, ['--once']).done;
  expect(outcome).toEqual({ status: 0, stdout: 'Noted.\n'.repeat(3), stderr: '' });
  expect(stage.prompts().map((prompt) => prompt.trimEnd())).toEqual([
    'summarise this\n\ndata',
    'second\n\n\tfrom a file 🎉',
    '  under nohup',
  ]);
});

test.concurrent('a slow producer is waited for, and bytes that are not UTF-8 are reported', async ({
  stage,
  expect,
}) => {
  const command = shell(stage, stage.machine(), 'exec "$@"', ['--once', 'read']);
  command.child.stdin.write('first\n');
  await command.says(/Reading stdin/);
  command.child.stdin.end(Buffer.from('café', 'latin1'));
  expect(await command.done).toMatchObject({ status: 0, stderr: expect.stringContaining('not UTF-8') });
  expect(stage.prompts()).toEqual(['read\n\nfirst\ncaf\ufffd']);
});

test.concurrent('a pairing code is not sent, and a stdin that then stays silent does not hang', async ({
  stage,
  expect,
}) => {
  const relay = await stage.relay();
  const far = stage.machine();
  const { name, code } = await far.serve(relay.url);
  const args = ['--at', name, '--relay', relay.url, '--once'];
  expect(await stage.device().run([...args, 'one'], { input: `${code}\ndata` })).toMatchObject({ status: 0 });
  const silent = shell(stage, stage.device(), 'exec "$@"', [...args, 'two']);
  silent.child.stdin.write(`${/code +(\S+)/.exec(await far.output(['pair']))[1]}\n`);
  expect(await silent.done).toMatchObject({ status: 0, stderr: expect.stringContaining('Nothing came on stdin') });
  expect(stage.prompts()).toEqual(['one\n\ndata', 'two']);
});

test.concurrent('a device that is already paired leaves a piped code out, and says so', async ({ stage, expect }) => {
  const { far, near, at } = await stage.pair();
  const code = /code +(\S+)/.exec(await far.output(['pair']))[1];
  const leftOut = { status: 0, stderr: expect.stringContaining('pairing code, and was left out') };
  expect(await near.run([...at, '--once', 'again'], { input: `${code}\n` })).toMatchObject(leftOut);
  expect(await near.run([...at, '--once', '-'], { input: `${code}\r\ndata` })).toMatchObject(leftOut);
  expect(await near.run([...at, '--once', 'log'], { input: '2024-01-02\nup' })).toMatchObject({ stderr: '' });
  expect(stage.prompts()).toEqual(['again', 'data', 'log\n\n2024-01-02\nup']);
});

test.concurrent('data that arrives after the message was sent fails the command', async ({ stage, expect }) => {
  const command = shell(stage, stage.machine(), 'exec "$@"', ['--once', 'a story']);
  await command.says(new RegExp(STORY.start));
  await new Promise((resolve) => command.child.stdin.end('too late', resolve));
  stage.gate.open();
  expect(await command.done).toMatchObject({ status: 1, stderr: expect.stringContaining('was not sent') });
});
