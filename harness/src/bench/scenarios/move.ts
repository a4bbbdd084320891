// Checks that moving a long conversation adds little to the memory of the mover and of both engines.
import { join } from 'node:path';
import { setTimeout as sleep } from 'node:timers/promises';
import type { Machine } from '../../machine.ts';
import { startModel } from '../../model.ts';
import { describeLength, LONGEST, SHORT } from '../histories.ts';
import { memoryMiB } from '../process-usage.ts';
import { exactly, type Row, type Scenario, withLimit } from '../scenario.ts';
import type { Testbed } from '../testbed.ts';

const LIMIT_MIB = 50;
const POLL_MS = 20;
const ROLES = ['source engine', 'mover', 'target engine'] as const;

interface Measured {
  readonly peaks: Readonly<Record<(typeof ROLES)[number], number>>;
  readonly took: number;
  readonly missing: number;
}

export const move: Scenario = {
  about: `\`belay move\` through the relay: each process's peak memory, less its peak in a move of ${SHORT} messages`,
  async run(testbed): Promise<Row[]> {
    await testbed.makeHistories([SHORT, LONGEST]);
    const [short, long] = [await measure(testbed, SHORT), await measure(testbed, LONGEST)];
    const length = describeLength(LONGEST);
    return [
      ...ROLES.map((role) =>
        withLimit(LIMIT_MIB, {
          name: `${role}, ${length}`,
          unit: 'MiB',
          samples: [long.peaks[role] - short.peaks[role]],
        }),
      ),
      ...ROLES.map((role) => ({ name: `${role}, whole peak`, unit: 'MiB', samples: [long.peaks[role]] })),
      { name: `time, ${length}`, unit: 'ms', samples: [long.took] },
      exactly(0, 'messages lost', long.missing),
    ];
  },
};

async function measure(testbed: Testbed, messages: number): Promise<Measured> {
  const model = testbed.own(await startModel());
  const source = await testbed.machine({ model, messages });
  const { remote, name, enginePid } = await testbed.pair({ model, local: source });
  const before = await findLongest(source, source.workspace);
  const began = performance.now();
  const { child, done } = source.start(['move', before.id, '--to-at', name]);
  let mover = 0;
  for (; child.exitCode === null && child.signalCode === null; await sleep(POLL_MS))
    mover = Math.max(mover, memoryMiB(Number(child.pid)).peak);
  const took = performance.now() - began;
  const { status, stderr } = await done;
  if (status !== 0) throw new Error(`The move failed: ${stderr}`);
  const sourcePeak = memoryMiB(Number(await source.enginePid())).peak;
  const peaks = { 'source engine': sourcePeak, mover, 'target engine': memoryMiB(enginePid).peak };
  return {
    peaks,
    took,
    missing: before.messages - (await findLongest(remote, join(remote.home, 'belay-work', 'app'))).messages,
  };
}

async function findLongest(machine: Machine, cwd: string): Promise<{ readonly id: string; readonly messages: number }> {
  const { conversations } = await machine.json(['ls'], { cwd });
  return conversations.toSorted((a: { messages: number }, b: { messages: number }) => b.messages - a.messages)[0];
}
