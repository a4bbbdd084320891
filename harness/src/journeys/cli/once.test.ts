// `--once` as scripts use it: stdin, stdout and stderr, each exit status, and what is stored afterwards.
import { existsSync, readFileSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { open, STORY, test } from '../testbed.ts';

test.concurrent('the reply alone is on stdout, and - reads the message from stdin', async ({ testbed, expect }) => {
  const outcome = await testbed.machine().run(['--once', '-'], { input: 'two\nlines 🎉' });
  expect(outcome).toEqual({ status: 0, stdout: 'Noted.\n', stderr: '' });
  expect(testbed.prompts()).toEqual(['two\nlines 🎉']);
});

test.concurrent('one pipe carries the pairing code and then the message', async ({ testbed, expect }) => {
  const relay = await testbed.relay();
  const { name, code } = await testbed.machine().serve(relay.url);
  const args = ['chat', '--at', name, '--relay', relay.url, '--once', '-'];
  expect(await testbed.device().run(args, { input: `${code}\r\nhello` })).toMatchObject({
    status: 0,
    stdout: 'Noted.\n',
  });
  expect(testbed.prompts()).toEqual(['hello']);
});

test.concurrent("--yes allows the turn's questions, and --json prints the outcome", async ({ testbed, expect }) => {
  const machine = testbed.machine();
  expect(await machine.json(['--once', 'tally', '--yes'])).toMatchObject({
    outcome: 'done',
    reply: 'Tallied.',
    calls: [{ tool: 'bash', subject: 'echo ran >> tally.txt', status: 'ok' }],
  });
  expect(readFileSync(join(machine.workspace, 'tally.txt'), 'utf8')).toBe('ran\n');
});

test.concurrent("a question is status 3, and another script's --yes does not answer it", async ({
  testbed,
  expect,
}) => {
  const machine = testbed.machine();
  expect(await machine.run(['--once', 'tally'])).toMatchObject({ status: 3, stdout: '' });
  const blocked = await machine.run(['--once', 'behind it', '--yes']);
  expect(blocked).toMatchObject({ status: 3, stderr: expect.stringContaining('An earlier turn is waiting') });
  expect(await machine.run(['--once', 'on its own', '--new'])).toMatchObject({ status: 0 });
  expect(testbed.prompts()).toEqual(['tally', 'on its own']);
  expect(existsSync(join(machine.workspace, 'tally.txt'))).toBe(false);
});

test.concurrent('an interrupt withdraws a queued message and stops a running turn', async ({ testbed, expect }) => {
  const machine = testbed.machine();
  const running = machine.start(['--once', 'a story']);
  await running.says(/Once upon a time/);
  const window = await open(machine);
  const queued = machine.start(['--once', 'never mind']);
  await window.shows('queued: never mind');
  queued.child.kill('SIGINT');
  expect(await queued.done).toMatchObject({ status: 1, stderr: expect.stringContaining('Interrupted') });
  await window.loses('never mind');
  running.child.kill('SIGTERM');
  expect(await running.done).toMatchObject({ status: 1, stdout: `${STORY.start}\n` });
  await window.shows('Stopped.');
  expect(testbed.prompts()).toEqual(['a story']);
});

test.concurrent('a message of 1 MiB runs, and one byte more is refused with the limit', async ({ testbed, expect }) => {
  const machine = testbed.machine({ env: { BELAY_MODEL_CONTEXT: '2000000' } });
  const most = 'x'.repeat(1024 * 1024);
  for (const input of [`${most}x`, most.repeat(5)]) {
    const refused = await machine.run(['--once', '-'], { input });
    expect(refused).toMatchObject({ status: 1, stderr: expect.stringContaining('limit of 1 MiB') });
  }
  expect(await machine.run(['--once', '-'], { input: most })).toMatchObject({ status: 0 });
  expect(testbed.prompts().map(({ length }) => length)).toEqual([most.length]);
});

test.concurrent('--once fails and saves nothing if it cannot connect', async ({ testbed, expect }) => {
  const { remote, local, at } = await testbed.pair();
  await remote.run(['serve', '--stop']);
  const refused = await local.run([...at, '--once', 'anyone?']);
  expect(refused).toMatchObject({ status: 1, stderr: expect.stringContaining('is not connected') });
  expect((await local.json(['status'])).unsent).toEqual([]);
});

test.concurrent('a closed stdout ends a command with no stack trace, and stops its turn', async ({
  testbed,
  expect,
}) => {
  const machine = testbed.machine();
  for (const args of [['--once', 'a story'], ['ls'], ['export'], ['status'], ['help']]) {
    const command = machine.start(args);
    command.child.stdout.destroy();
    expect((await command.done).stderr).not.toMatch(/EPIPE|\n +at /);
  }
  await expect.poll(async () => (await machine.json(['ls'])).conversations).toMatchObject([{ state: 'idle' }]);
});

test.concurrent('a bad key and no model are status 1, with what to set', async ({ testbed, expect }) => {
  testbed.model.script('', [{ fail: { status: 401 } }]);
  const machines = [testbed.machine(), testbed.device()];
  const [badKey, noModel] = await Promise.all(machines.map((each) => each.run(['--once', 'hi'])));
  expect(badKey).toMatchObject({ status: 1, stdout: '', stderr: expect.stringContaining('BELAY_MODEL_KEY') });
  expect(noModel).toMatchObject({ status: 1, stdout: '', stderr: expect.stringContaining('No model is set') });
  const listed = await Promise.all(machines.map((each) => each.json(['ls'])));
  expect(listed.map(({ conversations }) => conversations.length)).toEqual([1, 0]);
});

test.concurrent('with no model, a conversation that was there before is kept', async ({ testbed, expect }) => {
  const machine = testbed.machine();
  testbed.model.script('', [{ text: 'Hello.' }]);
  await machine.run(['--once', 'hi']);
  const { status } = await machine.run(['--once', 'again'], { env: { BELAY_MODEL: '', BELAY_MODEL_URL: '' } });
  expect([status, (await machine.json(['ls'])).conversations]).toMatchObject([1, [{ messages: 2 }]]);
});

test.concurrent("a window's command is never sent silently, and a bad config is named once", async ({
  testbed,
  expect,
}) => {
  const machine = testbed.machine();
  expect(await machine.run(['--once', '/mcp'])).toMatchObject({
    stdout: '',
    stderr: expect.stringContaining('needs a window'),
  });
  expect((await machine.run(['--once', '/diff is odd'])).stderr).toContain('goes to the model as text');
  expect(testbed.prompts()).toEqual(['/diff is odd']);
  writeFileSync(join(machine.belayHome, 'config.toml'), 'model =');
  expect((await machine.run(['--once', 'hi'])).stderr.match(/is not TOML/g)).toHaveLength(1);
});
