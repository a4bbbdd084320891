// Nothing hangs: long commands become jobs, a job's end wakes the agent, and no process outlives its end.
import { readdirSync, readFileSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { until } from '../../until.ts';
import { open, test } from '../testbed.ts';
import { listResults, put, runTurn, sandboxed, scriptCalls } from './fixtures.ts';

const WAIT_FOR_FILE = 'until [ -e go ]; do sleep 0.05; done';

function readProc(pid, name) {
  try {
    return readFileSync(`/proc/${pid}/${name}`, 'latin1');
  } catch {
    return '';
  }
}

/** Lists the processes whose entry in /proc has this text. */
const findProcesses = (name, text) =>
  readdirSync('/proc').filter((pid) => /^\d+$/.test(pid) && readProc(pid, name).includes(text));

test.concurrent('a long command becomes a job, whose end shows in every window and wakes the agent once', async ({
  testbed,
  expect,
}) => {
  const machine = sandboxed(testbed, {}, { env: { BELAY_COMMAND_SECONDS: '1' } });
  const [other, window] = [await open(machine), await open(machine)];
  const message = scriptCalls(testbed, [`echo watching; ${WAIT_FOR_FILE}; echo later; exit 4`, { tool: 'job', id: 1 }]);
  await window.send(message);
  await window.shows(/goes on as job 1.*Finished\..*· 1 job ·/s);
  expect(listResults(testbed, message)).toEqual([
    expect.stringMatching(/^watching\n\[Still running/),
    '[No new output.]\n[Job 1 is running.]',
  ]);
  expect(window.text).not.toMatch(/No new output|Still running/);
  await window.send('/jobs 1');
  await window.shows(/has run for .*\n +watching/);

  const requests = testbed.model.requests().length;
  writeFileSync(join(machine.workspace, 'go'), '');
  for (const each of [window, other]) await each.shows(/from belay.*status 4.*Finished\./s);
  await window.loses('esc stops');
  expect(
    testbed.model
      .requests()
      .slice(requests)
      .map(({ messages }) => messages.at(-1).content),
  ).toEqual([expect.stringMatching(/^<belay>Job 1 .* ended with exit status 4\.<\/belay>$/)]);
});

test.concurrent('a job that the user stops, or that ends after a stop, wakes nobody', async ({ testbed, expect }) => {
  const machine = sandboxed(testbed);
  const window = await open(machine);
  await window.send(
    scriptCalls(testbed, [
      { command: 'sleep 600', background: true },
      { command: WAIT_FOR_FILE, background: true },
      'echo busy; sleep 600',
    ]),
  );
  await window.shows('│ busy');
  const requests = testbed.model.requests().length;
  await window.send('/jobs stop 1');
  await window.shows('Job 1 (sleep 600) was stopped by the user.');
  window.type('\x03');
  await window.shows('Stopped.');
  writeFileSync(join(machine.workspace, 'go'), '');
  await window.shows('ended with exit status 0.');
  await window.send('/jobs');
  await window.shows(/1 +sleep 600 · was stopped by the user/);
  expect(testbed.model.requests()).toHaveLength(requests);
});

test.concurrent.for(['a stop', 'a time limit', 'kill -9 of the engine'])(
  '%s leaves no process or mount behind',
  async (ending, { testbed, expect }) => {
    const machine = sandboxed(testbed);
    const name = `sleep\x00600.${Math.floor(Math.random() * 1e9)}`;
    const sleep = name.replace('\0', ' ');
    const command = `trap '' TERM; (setsid env -i ${sleep} &); ${sleep} & echo started; ${sleep}`;
    const window = await open(machine);
    await window.send(
      scriptCalls(testbed, [
        { command: WAIT_FOR_FILE, background: true },
        { command, timeout: ending === 'a time limit' ? 2 : 600 },
      ]),
    );
    await until(() => findProcesses('cmdline', name).length === 3);
    expect(findProcesses('mountinfo', machine.workspace)).not.toEqual([]);

    if (ending === 'a stop') window.type('\x03');
    if (ending === 'kill -9 of the engine') {
      await machine.killEngine();
      await window.shows('ended when the engine stopped');
    } else writeFileSync(join(machine.workspace, 'go'), '');
    await until(
      () => findProcesses('cmdline', name).length + findProcesses('mountinfo', machine.workspace).length === 0,
    );
  },
);

test.concurrent('the machine is kept awake while a job runs, and no longer', async ({ testbed, expect }) => {
  const machine = sandboxed(testbed);
  const log = join(machine.home, 'inhibited');
  put(machine.home, {
    'bin/systemd-inhibit': `#!/bin/sh\necho "$1" >>${log}; shift 3; "$@"; echo released >>${log}`,
    inhibited: '',
  });
  machine.env.PATH = `${machine.home}/bin:${machine.env.PATH}`;
  await runTurn(testbed, machine, [{ command: WAIT_FOR_FILE, background: true }]);
  await expect.poll(() => readFileSync(log, 'utf8'), { timeout: 20_000 }).toBe('--what=idle:sleep\n');
  writeFileSync(join(machine.workspace, 'go'), '');
  await expect.poll(() => readFileSync(log, 'utf8'), { timeout: 20_000 }).toContain('released');
});

test.concurrent('the first job still wakes the agent after many later ones have ended', async ({ testbed }) => {
  const machine = sandboxed(testbed);
  const window = await open(machine);
  const later = Array.from({ length: 9 }, () => ({ command: 'sleep 0.7', background: true }));
  await window.send(
    scriptCalls(testbed, [{ command: `${WAIT_FOR_FILE}; exit 5`, background: true }, ...later, 'sleep 1']),
  );
  await window.shows(/Finished\..*· 1 job ·/s);
  writeFileSync(join(machine.workspace, 'go'), '');
  await window.shows(/from belay.*Job 1 .*status 5/s);
});
