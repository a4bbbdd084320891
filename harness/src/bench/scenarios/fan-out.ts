// Measures the relay's CPU time with many windows, and how long a token takes to reach them.

import type { Measure } from '../comparison.ts';
import { ComparisonRunner, type Sampler, type Trial } from '../comparison-runner.ts';
import { belayBroadcast } from '../contenders/belay-broadcast.ts';
import { yPartyServer } from '../contenders/y-partyserver.ts';
import { generateReply, TOKENS } from '../model/reply.ts';
import { cpuMs } from '../process-usage.ts';
import type { Row, Scenario } from '../scenario.ts';
import { percentile } from '../statistics.ts';

const CPU: Measure = { name: 'Relay CPU for each token, 100 windows', unit: 'ms', goal: { ratio: 0.33 } };
const DELAY_100_WINDOWS: Measure = {
  name: 'Token delay at the 99th percentile, 100 windows',
  unit: 'ms',
  goal: { under: 100 },
};
const MEDIAN_DELAY: Measure = { name: 'Token delay at the median, two windows', unit: 'ms' };
const TAIL_DELAY: Measure = { name: 'Token delay at the 99th percentile, two windows', unit: 'ms' };
/** This many tokens are enough to measure delay. */
const SHORT_REPLY = 400;

export const fanOut: Scenario = {
  about: 'a reply through the relay to 100 windows, and to two',
  async run(testbed): Promise<Row[]> {
    function trials(
      { windows, tokens }: { readonly windows: number; readonly tokens: number },
      measures: readonly Measure[],
      figures: (delays: readonly number[], cpuMs: number) => number[],
    ): Trial[] {
      return [belayBroadcast(testbed), yPartyServer].map((contender) => ({
        contender,
        measures,
        async prepare(): Promise<Sampler> {
          const { relayPid, play } = await contender.connect(testbed, { windows });
          return async (run) => {
            const before = cpuMs(relayPid);
            const delays = await play(generateReply(testbed.seed, run + 1, tokens));
            return figures(delays, cpuMs(relayPid) - before);
          };
        },
      }));
    }
    const runner = new ComparisonRunner(testbed);
    const two = trials({ windows: 2, tokens: SHORT_REPLY }, [MEDIAN_DELAY, TAIL_DELAY], (delays) =>
      [50, 99].map((percent) => percentile(delays, percent)),
    );
    await runner.run(two, { runs: 3, concurrency: 2 });
    const hundred = trials({ windows: 100, tokens: TOKENS }, [CPU, DELAY_100_WINDOWS], (delays, cpu) => [
      cpu / TOKENS,
      percentile(delays, 99),
    ]);
    await runner.run(hundred, { runs: 3 });
    return runner.results([CPU, DELAY_100_WINDOWS, MEDIAN_DELAY, TAIL_DELAY]);
  },
};
