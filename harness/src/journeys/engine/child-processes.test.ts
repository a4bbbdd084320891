// Ending a command ends every process that it started, in any process group or session, and no other process.
import { spawn } from 'node:child_process';
import { existsSync, readFileSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { describe } from 'vitest';
import { type Machine, RUNTIMES } from '../../machine.ts';
import { until } from '../../until.ts';
import { bash, isRunning, test } from '../testbed.ts';

/** Different ways for a child to leave the command's process group. */
const ESCAPES = [
  'timeout 100 ./child &',
  'setsid ./child &',
  '(set -m; ./child &)',
  '(setsid ./child >/dev/null 2>&1 &)',
  '(env -i setsid ./child >/dev/null 2>&1 &)',
  '(trap "" TERM; setsid ./child &)',
];
const COMMAND = `${ESCAPES.join('\n')}\nsleep 100`;
const job = (command: string) => ({ calls: [{ tool: 'bash', args: { command, background: true } }] });

/** Returns a function that waits until this many children have started, and resolves with their pids. */
function childrenOn({ workspace }: Machine): (count?: number) => Promise<number[]> {
  writeFileSync(join(workspace, 'child'), '#!/bin/sh\necho $$ >> pids\nexec sleep 100\n', { mode: 0o755 });
  const path = join(workspace, 'pids');
  const pids = () =>
    existsSync(path) ? readFileSync(path, 'utf8').trim().split('\n').map(Number).filter(Boolean) : [];
  return (count = ESCAPES.length) =>
    until(
      () => pids().length === count && pids(),
      () => `${count} children`,
    );
}

// macOS has neither `timeout` nor `setsid`.
describe.runIf(process.platform === 'linux').concurrent.for(RUNTIMES)('on %s', (runtime) => {
  test('E3: a stop ends every child, but not unrelated processes or those of an earlier command', async ({
    testbed,
    expect,
  }) => {
    const machine = testbed.machine({ runtime });
    const children = childrenOn(machine);
    const stranger = spawn('sleep', ['100'], { cwd: machine.workspace, env: machine.env, detached: true });
    testbed.own({ close: () => stranger.kill() });
    testbed.model.script('go', [bash('setsid sleep 100 >/dev/null 2>&1 & echo $! > earlier'), bash(COMMAND)]);
    const script = machine.start(['--yes', '--once', 'go']);
    const pids = await children();
    const earlier = Number(readFileSync(join(machine.workspace, 'earlier'), 'utf8'));
    testbed.own({ close: () => isRunning(earlier) && process.kill(earlier) });
    script.child.kill('SIGINT');
    await expect.poll(() => pids.filter(isRunning)).toEqual([]);
    await machine.run(['engine', 'stop']);
    expect([earlier, Number(stranger.pid)].map(isRunning)).toEqual([true, true]);
  });

  test.for(['stopped', 'killed'])('E3: a %s engine leaves no child running', async (how, { testbed, expect }) => {
    const machine = testbed.machine({ runtime });
    const children = childrenOn(machine);
    testbed.model.script('go', [job(COMMAND), job('(setsid ./child >/dev/null 2>&1 &)'), bash(COMMAND)]);
    const script = machine.start(['--yes', '--once', 'go']);
    const pids = await children(2 * ESCAPES.length + 1);
    // Kill the script first. It would start another engine, and the children have to end without one.
    script.child.kill('SIGKILL');
    await script.done;
    expect(pids.filter(isRunning)).toEqual(pids);
    await (how === 'killed' ? machine.killEngine() : machine.output(['engine', 'stop']));
    await expect.poll(() => pids.filter(isRunning)).toEqual([]);
  });
});

describe.runIf(process.platform === 'linux').concurrent('before the model gets the result', () => {
  const started = `until [ "$(wc -l < pids)" = ${ESCAPES.length} ]; do sleep 0.05; done`;
  const living = bash('for pid in $(cat pids); do grep -s "(sleep) [^Z]" /proc/$pid/stat; done > living; true');

  test.for([
    ['a time-out', [{ calls: [{ tool: 'bash', args: { command: COMMAND, timeout: 2 } }] }]],
    ['stopping a job', [job(COMMAND), bash(started), { calls: [{ tool: 'job', args: { id: 1, stop: true } }] }]],
  ] as const)('E3: %s has ended every child', async ([, steps], { testbed, expect }) => {
    const machine = testbed.machine();
    childrenOn(machine);
    testbed.model.script('go', [...steps, living, { text: 'Done.' }]);
    expect(await machine.output(['--yes', '--once', 'go'])).toBe('Done.\n');
    expect(readFileSync(join(machine.workspace, 'pids'), 'utf8')).toMatch(/^\d+\n/);
    expect(readFileSync(join(machine.workspace, 'living'), 'utf8')).toBe('');
  });
});
