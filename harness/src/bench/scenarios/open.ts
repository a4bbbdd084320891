// Measures the time and memory that opening a conversation takes, and whether they depend on its length.
import { setTimeout as sleep } from 'node:timers/promises';
import { BELAYS, PEERS } from '../contenders/all.ts';
import { belay } from '../contenders/belay.ts';
import { type Contender, openWindow, type Rig } from '../contenders/contender.ts';
import type { Measure } from '../contest.ts';
import { describeLength, forgetReplicas, LONG, LONGEST } from '../histories.ts';
import { startPacedModel } from '../paced-model.ts';
import { lazily, Race, type Trial } from '../race.ts';
import type { Row, Scenario } from '../scenario.ts';
import type { Stage } from '../stage.ts';
import { memoryMiB, total } from '../usage.ts';

const FLAT = 1.1;
/** Time for a window to finish whatever it keeps loading after it becomes usable. */
const SETTLE_MS = 1_500;

const launch = (of: string): Measure => ({ name: `Launch to last message and key echo, ${of}`, unit: 'ms' });
const memory = (of: string, messages: number): Measure => ({
  name: `Memory of ${of}, ${describeLength(messages)}`,
  unit: 'MiB',
});
const flat = (measure: Measure, own: Measure): Measure => ({ ...measure, goal: { ratio: FLAT, own } });

const EMPTY = { ...launch('an empty conversation'), goal: { ratio: 0.7 } };
const OPEN = { ...launch(describeLength(LONG)), goal: { ratio: 0.5 } };
const OPEN_LONGEST = flat(launch(describeLength(LONGEST)), OPEN);
const COLD = launch(`${describeLength(LONG)}, with no engine running and no replica`);
const COLD_LONGEST = flat(launch(`${describeLength(LONGEST)}, with no engine running and no replica`), COLD);
const WINDOW = { ...memory('the window', LONG), goal: { ratio: 0.75 } };
const ENGINE = { ...memory('the engine', LONG), goal: { ratio: 0.75 } };
const BOTH = memory('window and engine together', LONG);
const WINDOW_LONGEST = flat(memory('the window', LONGEST), WINDOW);
const ENGINE_LONGEST = flat(memory('the engine', LONGEST), ENGINE);

interface Case {
  readonly who: Contender;
  readonly messages: number;
  rig(): Promise<Rig>;
}

export const open: Scenario = {
  about: 'launching a window, and the memory that it and its engine then hold',
  bothRuntimes: true,
  async run(stage): Promise<Row[]> {
    await stage.makeHistories([LONG, LONGEST]);
    const model = stage.own(await startPacedModel(1, () => []));
    const cases = (contenders: readonly Contender[], messages: number): Case[] =>
      contenders.map((who) => ({ who, messages, rig: lazily(() => who.set(stage, { model, messages })) }));
    const everyone = [...BELAYS, ...PEERS];
    const [long, longest] = [cases(everyone, LONG), cases(BELAYS, LONGEST)];
    const race = new Race(stage);

    await race.run(
      [
        ...cases(everyone, 0).map((each) => timing(stage, each, EMPTY)),
        ...long.map((each) => timing(stage, each, OPEN)),
        ...longest.map((each) => timing(stage, each, OPEN_LONGEST)),
        ...cases(belay('local'), LONG).map((each) => timing(stage, each, COLD, stopEngine)),
        ...cases(belay('local'), LONGEST).map((each) => timing(stage, each, COLD_LONGEST, stopEngine)),
      ],
      { runs: 7, enoughMs: 2_500 },
    );
    // The memory of pi through ssh or mosh is not measured, because it can only be more than pi alone.
    const weighed = long.filter(({ who }) => !(who.whole && who.remote));
    await race.run(
      [
        ...weighed.map((each) => weighing(stage, each, each.who.whole ? [BOTH] : [WINDOW, ENGINE, BOTH])),
        ...longest.map((each) => weighing(stage, each, [WINDOW_LONGEST, ENGINE_LONGEST])),
      ],
      { runs: 3, abreast: 16 },
    );
    const launches = [OPEN, OPEN_LONGEST, EMPTY, COLD, COLD_LONGEST];
    return race.results([...launches, WINDOW, WINDOW_LONGEST, ENGINE, ENGINE_LONGEST, BOTH]);
  },
};

function timing(stage: Stage, each: Case, measure: Measure, before?: (rig: Rig) => Promise<void>): Trial {
  async function sample(): Promise<number[]> {
    const rig = await each.rig();
    await before?.(rig);
    const window = await openWindow(stage, rig, each.messages);
    await window.close();
    return [window.usableMs];
  }
  // The first launch is a warm-up, which fills replicas, indexes and compile caches.
  return { who: each.who, measures: [measure], prepare: () => sample().then(() => sample) };
}

function weighing(stage: Stage, each: Case, measures: readonly Measure[]): Trial {
  async function sample(): Promise<number[]> {
    const rig = await each.rig();
    const opened = await openWindow(stage, rig, each.messages);
    await sleep(SETTLE_MS);
    const weigh = (pids: readonly number[]): number => total(pids, (pid) => memoryMiB(pid).resident);
    const [window, engine] = [weigh([opened.pane.pid]), weigh(await rig.engine())];
    await opened.close();
    return each.who.whole ? [window + engine] : [window, engine, window + engine];
  }
  return { who: each.who, measures, prepare: async () => sample };
}

async function stopEngine({ device }: Rig): Promise<void> {
  await device.output(['engine', 'stop']);
  forgetReplicas(device);
}
