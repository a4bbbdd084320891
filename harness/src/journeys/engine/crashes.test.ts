// After an engine crash or upgrade, every window recovers by itself.
import { readFileSync } from 'node:fs';
import { join } from 'node:path';
import { newerBuild } from '../newer-build.ts';
import { bash, isRunning, open, STORY, talk, test } from '../stage.ts';

const LINGERING = 'echo ran >> tally.txt; (trap "" TERM; exec sleep 60) & echo "child $!."; wait';

test.concurrent('E3: killed mid-reply, the engine keeps the partial reply and resumes, in local and remote windows', async ({
  stage,
  expect,
}) => {
  const { far, near, at } = await stage.pair();
  const [local, remote] = [await open(far), await open(near, at)];
  await remote.send('a story');
  await local.shows(STORY.start);
  remote.type('a draft');
  await remote.shows('› a draft');
  await far.killEngine();
  await expect.poll(() => stage.prompts()).toHaveLength(2);
  stage.gate.open();
  for (const window of [local, remote]) await window.shows(/Once upon a time.*cut.*The turn goes on.*a rope\./s);
  await remote.shows('› a draft');
  await local.shows(/typing from \S+: a draft/);
  expect(remote.count('▌ a story')).toBe(1);
});

test.concurrent('E3: killed mid-tool, the outcome is unknown, its processes are ended and nothing is rerun', async ({
  stage,
  expect,
}) => {
  const machine = stage.machine();
  stage.model.script('linger', [bash(LINGERING), { text: 'I will check.' }]);
  const script = machine.start(['--yes', '--once', 'linger']);
  const window = await open(machine);
  await window.shows(/child \d+\./);
  const child = Number(/child (\d+)\./.exec(window.text)?.[1]);
  await machine.killEngine();
  await window.shows(/The outcome is unknown.*I will check\./s);
  expect(await script.done).toMatchObject({ status: 0, stdout: 'I will check.\n' });
  await expect.poll(() => isRunning(child)).toBe(false);
  expect(JSON.stringify(stage.model.requests().at(-1)?.messages)).toContain('outcome is unknown');
  expect(readFileSync(join(machine.workspace, 'tally.txt'), 'utf8')).toBe('ran\n');
});

test.concurrent("E3: a stop ends a tool's whole process group, even what ignores SIGTERM", async ({
  stage,
  expect,
}) => {
  const machine = stage.machine();
  stage.model.script('linger', [bash(LINGERING)]);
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

test.concurrent('E3: a waiting question survives any number of crashes', async ({ stage, expect }) => {
  const machine = stage.machine();
  const window = await open(machine);
  await window.send('tally');
  await window.shows('allow (y)');
  for (let crash = 0; crash < 3; crash++) {
    const pid = await machine.killEngine();
    await expect.poll(async () => (await machine.enginePid()) ?? pid).not.toBe(pid);
  }
  await window.answer('y');
  await window.shows('Tallied.');
  expect(stage.prompts()).toEqual(['tally']);
  expect(readFileSync(join(machine.workspace, 'tally.txt'), 'utf8')).toBe('ran\n');
});

test.concurrent('E3: after three crashes the turn stops, and the conversation goes on', async ({ stage, expect }) => {
  const machine = stage.machine();
  const window = await open(machine);
  await window.send('a story');
  for (let asked = 1; asked <= 3; asked++) {
    await expect.poll(() => stage.prompts()).toHaveLength(asked);
    await machine.killEngine();
  }
  await window.shows('interrupted 3 times');
  await talk(window, 'never mind');
  expect(stage.prompts()).toHaveLength(4);
});

test.concurrent('E5: a newer build replaces an idle engine and keeps serving, but an older build never does', async ({
  stage,
  expect,
}) => {
  const { far, near, at } = await stage.pair();
  const remote = await open(near, at);
  const old = await far.json(['engine', 'status']);
  expect(await far.run(['ls'], { bundle: newerBuild(far) })).toMatchObject({ status: 0 });
  const upgraded = await far.json(['engine', 'status']);
  expect(upgraded.build.time).toBeGreaterThan(old.build.time);
  await talk(remote, 'still here');
  expect(await far.run(['--once', 'from the old build'])).toMatchObject({ status: 0 });
  expect(await far.enginePid()).toBe(upgraded.pid);
});

test.concurrent('E5: a busy engine finishes its turn first, and its successor takes the queue', async ({
  stage,
  expect,
}) => {
  const machine = stage.machine();
  const window = await open(machine);
  await window.send('a story');
  await window.shows(STORY.start);
  const old = await machine.json(['engine', 'status']);
  const newer = machine.start(['--once', 'after the upgrade'], { bundle: newerBuild(machine) });
  await window.shows('queued: after the upgrade');
  expect(await machine.enginePid()).toBe(old.pid);
  stage.gate.open();
  expect(await newer.done).toMatchObject({ status: 0, stdout: 'Noted.\n' });
  await window.shows(/there was a rope\..*Noted\./s);
  expect((await machine.json(['engine', 'status'])).build.time).toBeGreaterThan(old.build.time);
  expect(stage.prompts()).toEqual(['a story', 'after the upgrade']);
});
