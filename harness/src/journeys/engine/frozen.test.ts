// An engine that is running but unreachable: suspended, stuck in a loop, or without its socket.
import { spawn } from 'node:child_process';
import { once } from 'node:events';
import { existsSync, rmSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { engineLockPath, Home, takeLock } from '@belay/home';
import { enginesByLsof } from '@belay/transports/local';
import { RUNTIMES } from '../../machine.ts';
import { need } from '../../programs/need.ts';
import { until } from '../../until.ts';
import { CONNECTED, isRunning, open, STORY, test } from '../testbed.ts';

/** Signals an engine that the test started, and makes sure that it is killed even if the test fails. */
function freeze(testbed, pid, signal) {
  testbed.own({ close: () => isRunning(pid) && process.kill(pid, 'SIGKILL') });
  process.kill(pid, signal);
}

/** Starts an engine whose event loop blocks permanently on SIGUSR2, and resolves with its pid. */
async function startBlockable(machine) {
  const script = join(machine.root, 'block.cjs');
  writeFileSync(script, "process.on('SIGUSR2', () => Atomics.wait(new Int32Array(new SharedArrayBuffer(4)), 0, 0));");
  await machine.output(['ls'], { env: { NODE_OPTIONS: `--require ${script}` } });
  return machine.enginePid();
}

test.concurrent.for(RUNTIMES)(
  'on %s sockets deleted from the temp folder are recreated',
  async (runtime, { testbed, expect }) => {
    const machine = testbed.machine({ runtime });
    machine.env.BELAY_HOME = join(machine.home, 'long'.repeat(30));
    await machine.output(['ls']);
    const pid = await machine.enginePid();
    const { socket } = new Home(machine.env);
    expect(socket).toMatch(/^\/tmp\/belay-\d+\//);
    const sockets = [socket, socket.replace(/sock$/, 'ssh')];
    for (const path of sockets) rmSync(path);
    expect(await machine.enginePid()).toBe(pid);
    await until(() => sockets.every((path) => existsSync(path)));
    rmSync(socket);
    expect(await machine.output(['engine', 'stop'])).toBe('The engine has stopped.\n');
    expect(sockets.filter((path) => existsSync(path))).toEqual([]);
  },
);

test.concurrent.for(RUNTIMES)(
  'on %s `engine status` reports a suspended engine, and a new command resumes it',
  async (runtime, { testbed, expect }) => {
    const machine = testbed.machine({ runtime });
    await machine.output(['ls']);
    const pid = await machine.enginePid();
    freeze(testbed, pid, 'SIGSTOP');
    const status = await machine.run(['engine', 'status']);
    expect(status).toMatchObject({ status: 1, stderr: expect.stringContaining(`(pid ${pid}) is suspended`) });
    expect(await machine.output(['--once', 'hi'])).toBe('Noted.\n');
    expect(await machine.enginePid()).toBe(pid);
    process.kill(pid, 'SIGSTOP');
    expect(await machine.output(['engine', 'stop'])).toBe('The engine has stopped.\n');
    await until(() => !isRunning(pid));
  },
);

test.concurrent('an open window reports a suspended engine, and continues when it resumes', async ({ testbed }) => {
  const machine = testbed.machine();
  const window = await open(machine);
  const pid = await machine.enginePid();
  freeze(testbed, pid, 'SIGSTOP');
  await window.send('hello');
  await window.shows('is suspended');
  process.kill(pid, 'SIGCONT');
  await window.shows('Noted.');
  await window.shows(CONNECTED);
});

test.concurrent('--once reports an engine that is suspended during its turn', async ({ testbed, expect }) => {
  const machine = testbed.machine();
  const command = machine.start(['--once', 'a story']);
  await command.says(new RegExp(STORY.start));
  const pid = await machine.enginePid();
  freeze(testbed, pid, 'SIGSTOP');
  await command.says(/is suspended/);
  process.kill(pid, 'SIGCONT');
  testbed.gate.open();
  expect(await command.done).toMatchObject({ status: 0, stdout: `${STORY.whole}\n` });
});

test.concurrent('a command reports that the engine is stuck', async ({ testbed, expect }) => {
  const machine = testbed.machine();
  freeze(testbed, await startBlockable(machine), 'SIGUSR2');
  const stderr = 'The engine is running but does not answer: `belay engine stop` ends it.\n';
  expect(await machine.run(['ls'])).toEqual({ status: 1, stdout: '', stderr });
});

test.concurrent('engine stop kills a stuck engine, and its turn stays stopped', async ({ testbed, expect }) => {
  const [machine, other] = [testbed.machine(), testbed.machine()];
  const [pid] = await Promise.all([startBlockable(machine), other.output(['ls'])]);
  const otherPid = await other.enginePid();
  const window = await open(machine);
  await window.send('a story');
  await window.shows(STORY.start);
  freeze(testbed, pid, 'SIGUSR2');

  expect(await machine.output(['engine', 'stop'])).toContain('ended with a signal');
  await until(() => !isRunning(pid));
  await window.exited;
  expect(window.text).toContain('was stopped with');
  expect(await other.enginePid()).toBe(otherPid);
  await expect.poll(async () => (await machine.json(['ls'])).conversations).toMatchObject([{ state: 'idle' }]);
  expect(testbed.prompts()).toEqual(['a story']);
});

test.concurrent('no signal goes to a process that only holds the lock, or only looks like an engine', async ({
  testbed,
  expect,
}) => {
  const machine = testbed.machine();
  const lookalike = spawn('sh', ['-c', 'read -r _', 'belay', 'engine', 'run']);
  testbed.own({ close: () => lookalike.kill() });
  await once(lookalike, 'spawn');
  const lock = takeLock(engineLockPath(new Home({ BELAY_HOME: machine.belayHome })));
  testbed.own({ close: () => lock.release() });
  const refused = await machine.run(['engine', 'stop']);
  expect(refused).toMatchObject({ status: 1, stderr: expect.stringContaining('is not visible from here') });
  expect(isRunning(lookalike.pid)).toBe(true);
});

test.concurrent('lsof and ps find the engine, as they must on macOS', async ({ testbed, expect }) => {
  need('lsof');
  const machine = testbed.machine();
  await machine.output(['ls']);
  const pid = await machine.enginePid();
  const lock = engineLockPath(new Home({ BELAY_HOME: machine.belayHome }));
  expect(await enginesByLsof(lock)).toEqual([{ pid, suspended: false }]);
  freeze(testbed, pid, 'SIGSTOP');
  expect(await enginesByLsof(lock)).toEqual([{ pid, suspended: true }]);
});
