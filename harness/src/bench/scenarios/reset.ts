// Measures how soon streaming resumes after a connection is reset.
import { setTimeout as sleep } from 'node:timers/promises';
import type { Measure } from '../comparison.ts';
import { ComparisonRunner, type Sampler, type Trial } from '../comparison-runner.ts';
import { REMOTE_PEERS } from '../contenders/all.ts';
import { belay } from '../contenders/belay.ts';
import { type Contender, type NetworkProxy, requireProxy, type Setup } from '../contenders/contender.ts';
import { openCountingWindow } from '../contenders/counting-window.ts';
import { TOKENS_PER_SECOND } from '../model/reply.ts';
import type { Row, Scenario } from '../scenario.ts';

const DEADLINE_MS = 10_000;
/** With the gap between turns, this exceeds the one second in which a second reset would count as flapping. */
const SETTLE_MS = 500;
/** Each run waits this much longer, so that the resets land at different points between a contender's updates. */
const PHASE_STEP_MS = 30;

const WINDOW: Measure = {
  name: 'Streaming resumes after a connection reset',
  unit: 'ms',
  goal: { ratio: 0.5, among: { name: 'mosh', has: (peer) => peer.includes('mosh') } },
};
const ENGINE: Measure = { name: 'The same, with the reset between engine and relay', unit: 'ms', goal: { under: 200 } };

export const reset: Scenario = {
  about: 'a reset, to a word on screen that the model said after it',
  bothRuntimes: true,
  async run(testbed): Promise<Row[]> {
    function trial<S extends Setup>(
      contender: Contender<S>,
      measure: Measure,
      pickProxy: (setup: S) => NetworkProxy | undefined,
    ): Trial {
      return {
        contender,
        measures: [measure],
        async prepare(): Promise<Sampler> {
          const { setup, turn, catchUp } = await openCountingWindow(testbed, contender, TOKENS_PER_SECOND);
          return (run) =>
            turn(async () => {
              await sleep(SETTLE_MS + run * PHASE_STEP_MS);
              requireProxy(pickProxy(setup)).reset();
              return [await catchUp('next', DEADLINE_MS)];
            });
        },
      };
    }
    const runner = new ComparisonRunner(testbed);
    const remote: Contender[] = [...belay('relay'), ...belay('ssh'), ...REMOTE_PEERS];
    const trials = [
      ...remote.map((contender) => trial(contender, WINDOW, ({ proxy }) => proxy)),
      ...belay('relay').map((contender) => trial(contender, ENGINE, ({ engineProxy }) => engineProxy)),
    ];
    await runner.run(trials, { runs: 5, timeBudgetMs: 8_000, concurrency: 2 });
    return runner.results([WINDOW, ENGINE]);
  },
};
