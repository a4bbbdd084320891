// After an engine crash or upgrade, every window recovers by itself.
import { readFileSync } from 'node:fs';
import { join } from 'node:path';
import { newerBuild } from '../newer-build.ts';
import { bash, isRunning, open, STORY, talk, test } from '../testbed.ts';

const LINGERING = 'echo ran >> tally.txt; (trap "" TERM; exec sleep 60) & echo "child $!."; wait';

test.concurrent('E3: killed mid-reply, the engine keeps the partial reply and resumes, in local and remote windows', async ({
  testbed,
  expect,
}) => {
  const { remote, local, at } = await testbed.pair();
  const [localWindow, remoteWindow] = [await open(remote), await open(local, at)];
  await remoteWindow.send('a story');
  await localWindow.shows(STORY.start);
  remoteWindow.type('a draft');
  await remoteWindow.shows('› a draft');
  await remote.killEngine();
  await expect.poll(() => testbed.prompts()).toHaveLength(2);
  testbed.gate.open();
  for (const window of [localWindow, remoteWindow])
    await window.shows(/Once upon a time.*cut.*The turn goes on.*a rope\./s);
  await remoteWindow.shows('› a draft');
  await localWindow.shows(/typing from \S+: a draft/);
  expect(remoteWindow.count('▌ a story')).toBe(1);
});

test.concurrent('E3: killed mid-tool, the outcome is unknown, its processes are ended and nothing is rerun', async ({
  testbed,
  expect,
}) => {
  const machine = testbed.machine();
  testbed.model.script('linger', [bash(LINGERING), { text: 'I will check.' }]);
  const script = machine.start(['--yes', '--once', 'linger']);
  const window = await open(machine);
  await window.shows(/child \d+\./);
  const child = Number(/child (\d+)\./.exec(window.text)?.[1]);
  await machine.killEngine();
  await window.shows(/The outcome is unknown.*I will check\./s);
  expect(await script.done).toMatchObject({ status: 0, stdout: 'I will check.\n' });
  await expect.poll(() => isRunning(child)).toBe(false);
  expect(JSON.stringify(testbed.model.requests().at(-1)?.messages)).toContain('outcome is unknown');
  expect(readFileSync(join(machine.workspace, 'tally.txt'), 'utf8')).toBe('ran\n');
});

test.concurrent("E3: a stop ends a tool's whole process group, even what ignores SIGTERM", async ({
  testbed,
  expect,
}) => {
  const machine = testbed.machine();
  testbed.model.script('linger', [bash(LINGERING)]);
  const script = machine.start(['--yes', '--once', 'linger']);
  const window = await open(machine);
  await window.shows(/child \d+\./);
  const child = Number(/child (\d+)\./.exec(window.text)?.[1]);
  window.type('\x1b');
  expect(await script.done).toMatchObject({
    status: 1,
    stderr: expect.stringContaining('stopped from another window'),
  });
  await expect.poll(() => isRunning(child)).toBe(false);
});

test.concurrent('E3: a waiting question survives any number of crashes', async ({ testbed, expect }) => {
  const machine = testbed.machine();
  const window = await open(machine);
  await window.send('tally');
  await window.shows('allow (y)');
  for (let crash = 0; crash < 3; crash++) {
    const pid = await machine.killEngine();
    await expect.poll(async () => (await machine.enginePid()) ?? pid).not.toBe(pid);
  }
  await window.answer('y');
  await window.shows('Tallied.');
  expect(testbed.prompts()).toEqual(['tally']);
  expect(readFileSync(join(machine.workspace, 'tally.txt'), 'utf8')).toBe('ran\n');
});

test.concurrent('E3: after three crashes the turn stops, and the conversation goes on', async ({ testbed, expect }) => {
  const machine = testbed.machine();
  const window = await open(machine);
  await window.send('a story');
  for (let asked = 1; asked <= 3; asked++) {
    await expect.poll(() => testbed.prompts()).toHaveLength(asked);
    await machine.killEngine();
  }
  await window.shows('interrupted 3 times');
  await talk(window, 'never mind');
  expect(testbed.prompts()).toHaveLength(4);
});

test.concurrent('E5: a newer build replaces an idle engine and keeps serving, but an older build never does', async ({
  testbed,
  expect,
}) => {
  const { remote, local, at } = await testbed.pair();
  const remoteWindow = await open(local, at);
  const old = await remote.json(['engine', 'status']);
  expect(await remote.run(['ls'], { bundle: newerBuild(remote) })).toMatchObject({ status: 0 });
  const upgraded = await remote.json(['engine', 'status']);
  expect(upgraded.build.time).toBeGreaterThan(old.build.time);
  await talk(remoteWindow, 'still here');
  expect(await remote.run(['--once', 'from the old build'])).toMatchObject({ status: 0 });
  expect(await remote.enginePid()).toBe(upgraded.pid);
});

test.concurrent('E5: a busy engine finishes its turn first, and its successor takes the queue', async ({
  testbed,
  expect,
}) => {
  const machine = testbed.machine();
  const window = await open(machine);
  await window.send('a story');
  await window.shows(STORY.start);
  const old = await machine.json(['engine', 'status']);
  const newer = machine.start(['--once', 'after the upgrade'], { bundle: newerBuild(machine) });
  await window.shows('queued: after the upgrade');
  expect(await machine.enginePid()).toBe(old.pid);
  testbed.gate.open();
  expect(await newer.done).toMatchObject({ status: 0, stdout: 'Noted.\n' });
  await window.shows(/there was a rope\..*Noted\./s);
  expect((await machine.json(['engine', 'status'])).build.time).toBeGreaterThan(old.build.time);
  expect(testbed.prompts()).toEqual(['a story', 'after the upgrade']);
});
