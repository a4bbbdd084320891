// Measures the time and memory that opening a conversation takes, and whether they depend on its length.
import { setTimeout as sleep } from 'node:timers/promises';
import type { Measure } from '../comparison.ts';
import { ComparisonRunner, lazily, type Trial } from '../comparison-runner.ts';
import { BELAY_CONTENDERS, PEERS } from '../contenders/all.ts';
import { belay } from '../contenders/belay.ts';
import { type Contender, openWindow, type Setup } from '../contenders/contender.ts';
import { deleteReplicas, describeLength, LONG, LONGEST } from '../histories.ts';
import { startPacedModel } from '../model/paced-model.ts';
import { memoryMiB, total } from '../process-usage.ts';
import type { Row, Scenario } from '../scenario.ts';
import type { Testbed } from '../testbed.ts';

const MAX_GROWTH = 1.1;
/** Time for a window to finish whatever it keeps loading after it becomes usable. */
const SETTLE_MS = 1_500;

const launch = (of: string): Measure => ({ name: `Launch to last message and key echo, ${of}`, unit: 'ms' });
const memory = (of: string, messages: number): Measure => ({
  name: `Memory of ${of}, ${describeLength(messages)}`,
  unit: 'MiB',
});
const relativeTo = (measure: Measure, own: Measure): Measure => ({ ...measure, goal: { ratio: MAX_GROWTH, own } });

const EMPTY = { ...launch('an empty conversation'), goal: { ratio: 0.7 } };
const OPEN = { ...launch(describeLength(LONG)), goal: { ratio: 0.5 } };
const OPEN_LONGEST = relativeTo(launch(describeLength(LONGEST)), OPEN);
const COLD = launch(`${describeLength(LONG)}, with no engine running and no replica`);
const COLD_LONGEST = relativeTo(launch(`${describeLength(LONGEST)}, with no engine running and no replica`), COLD);
const WINDOW = { ...memory('the window', LONG), goal: { ratio: 0.75 } };
const ENGINE = { ...memory('the engine', LONG), goal: { ratio: 0.75 } };
const BOTH = memory('window and engine together', LONG);
const WINDOW_LONGEST = relativeTo(memory('the window', LONGEST), WINDOW);
const ENGINE_LONGEST = relativeTo(memory('the engine', LONGEST), ENGINE);

interface Case {
  readonly contender: Contender;
  readonly messages: number;
  setup(): Promise<Setup>;
}

export const open: Scenario = {
  about: 'launching a window, and the memory that it and its engine then hold',
  bothRuntimes: true,
  async run(testbed): Promise<Row[]> {
    await testbed.makeHistories([LONG, LONGEST]);
    const model = testbed.own(await startPacedModel(1, () => []));
    const cases = (contenders: readonly Contender[], messages: number): Case[] =>
      contenders.map((contender) => ({
        contender,
        messages,
        setup: lazily(() => contender.setUp(testbed, { model, messages })),
      }));
    const everyone = [...BELAY_CONTENDERS, ...PEERS];
    const [long, longest] = [cases(everyone, LONG), cases(BELAY_CONTENDERS, LONGEST)];
    const runner = new ComparisonRunner(testbed);

    await runner.run(
      [
        ...cases(everyone, 0).map((each) => launchTrial(testbed, each, EMPTY)),
        ...long.map((each) => launchTrial(testbed, each, OPEN)),
        ...longest.map((each) => launchTrial(testbed, each, OPEN_LONGEST)),
        ...cases(belay('local'), LONG).map((each) => launchTrial(testbed, each, COLD, stopEngine)),
        ...cases(belay('local'), LONGEST).map((each) => launchTrial(testbed, each, COLD_LONGEST, stopEngine)),
      ],
      { runs: 7, timeBudgetMs: 2_500 },
    );
    // The memory of pi through ssh or mosh is not measured, because it can only be more than pi alone.
    const measured = long.filter(({ contender }) => !(contender.singleProcess && contender.isRemote));
    await runner.run(
      [
        ...measured.map((each) =>
          memoryTrial(testbed, each, each.contender.singleProcess ? [BOTH] : [WINDOW, ENGINE, BOTH]),
        ),
        ...longest.map((each) => memoryTrial(testbed, each, [WINDOW_LONGEST, ENGINE_LONGEST])),
      ],
      { runs: 3, concurrency: 16 },
    );
    const launches = [OPEN, OPEN_LONGEST, EMPTY, COLD, COLD_LONGEST];
    return runner.results([...launches, WINDOW, WINDOW_LONGEST, ENGINE, ENGINE_LONGEST, BOTH]);
  },
};

function launchTrial(testbed: Testbed, each: Case, measure: Measure, before?: (setup: Setup) => Promise<void>): Trial {
  async function sample(): Promise<number[]> {
    const setup = await each.setup();
    await before?.(setup);
    const window = await openWindow(testbed, setup, each.messages);
    await window.close();
    return [window.usableMs];
  }
  // The first launch is a warm-up, which fills replicas, indexes and compile caches.
  return { contender: each.contender, measures: [measure], prepare: () => sample().then(() => sample) };
}

function memoryTrial(testbed: Testbed, each: Case, measures: readonly Measure[]): Trial {
  async function sample(): Promise<number[]> {
    const setup = await each.setup();
    const opened = await openWindow(testbed, setup, each.messages);
    await sleep(SETTLE_MS);
    const residentMiB = (pids: readonly number[]): number => total(pids, (pid) => memoryMiB(pid).resident);
    const [window, engine] = [residentMiB([opened.pane.pid]), residentMiB(await setup.serverPids())];
    await opened.close();
    return each.contender.singleProcess ? [window + engine] : [window, engine, window + engine];
  }
  return { contender: each.contender, measures, prepare: async () => sample };
}

async function stopEngine({ device }: Setup): Promise<void> {
  await device.output(['engine', 'stop']);
  deleteReplicas(device);
}
