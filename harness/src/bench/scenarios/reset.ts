// Text moves again at once when a connection is reset.
import { setTimeout as sleep } from 'node:timers/promises';
import { startCounting } from '../counting.ts';
import { Samples, type Scenario, under } from '../scenario.ts';
import { SIDES } from '../stage.ts';

const RUNS = 5;
const LIMIT_MS = 200;
/** A connection that ends within a second is taken for a flapping one, and is redialled more slowly. */
const SETTLE_MS = 1_200;
/** So that the resets fall all over the 50 ms between the engine's updates. */
const PHASE_STEP_MS = 10;

export const reset: Scenario = {
  about: 'a reset, to a word on screen that the model said after it',
  async run(stage) {
    const { links, catchUp, checkWhole } = await startCounting(stage, 200);
    const samples = new Samples();
    for (let run = 0; run < RUNS; run++) {
      for (const side of SIDES) {
        await sleep(SETTLE_MS + run * PHASE_STEP_MS);
        links[side].reset();
        samples.add(`the ${side}'s side`, 'ms', await catchUp());
      }
    }
    checkWhole();
    return samples.figures().map((figure) => under(LIMIT_MS, figure));
  },
};
