// Measures how soon streaming resumes after a connection is reset.
import { setTimeout as sleep } from 'node:timers/promises';
import { REMOTE_PEERS } from '../contenders/all.ts';
import { belay } from '../contenders/belay.ts';
import { type Contender, type Link, present, type Rig } from '../contenders/contender.ts';
import type { Measure } from '../contest.ts';
import { startCounting } from '../counting.ts';
import { Race, type Sampler, type Trial } from '../race.ts';
import { TOKENS_PER_SECOND } from '../reply.ts';
import type { Row, Scenario } from '../scenario.ts';

const DEADLINE_MS = 10_000;
/** With the gap between turns, this exceeds the one second in which a second reset would count as flapping. */
const SETTLE_MS = 500;
/** Each run waits this much longer, so that the resets land at different points between a contender's updates. */
const PHASE_STEP_MS = 30;

const WINDOW: Measure = {
  name: 'Text moves again after a reset',
  unit: 'ms',
  goal: { ratio: 0.5, among: { name: 'mosh', has: (peer) => peer.includes('mosh') } },
};
const ENGINE: Measure = { name: 'The same, with the reset between engine and relay', unit: 'ms', goal: { under: 200 } };

export const reset: Scenario = {
  about: 'a reset, to a word on screen that the model said after it',
  bothRuntimes: true,
  async run(stage): Promise<Row[]> {
    function trial<Set extends Rig>(who: Contender<Set>, measure: Measure, of: (rig: Set) => Link | undefined): Trial {
      return {
        who,
        measures: [measure],
        async prepare(): Promise<Sampler> {
          const { rig, turn, catchUp } = await startCounting(stage, who, TOKENS_PER_SECOND);
          return (run) =>
            turn(async () => {
              await sleep(SETTLE_MS + run * PHASE_STEP_MS);
              present(of(rig)).reset();
              return [await catchUp('next', DEADLINE_MS)];
            });
        },
      };
    }
    const race = new Race(stage);
    const remote: Contender[] = [...belay('relay'), ...belay('ssh'), ...REMOTE_PEERS];
    const trials = [
      ...remote.map((who) => trial(who, WINDOW, ({ link }) => link)),
      ...belay('relay').map((who) => trial(who, ENGINE, ({ uplink }) => uplink)),
    ];
    await race.run(trials, { runs: 5, enoughMs: 8_000, abreast: 2 });
    return race.results([WINDOW, ENGINE]);
  },
};
