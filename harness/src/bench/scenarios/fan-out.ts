// Measures the relay's CPU time with many windows, and how long a token takes to reach them.
import { belayRoom } from '../contenders/belay-room.ts';
import { yPartyServer } from '../contenders/y-partyserver.ts';
import type { Measure } from '../contest.ts';
import { Race, type Sampler, type Trial } from '../race.ts';
import { replyOf, TOKENS } from '../reply.ts';
import { percentile, type Row, type Scenario } from '../scenario.ts';
import { cpuMs } from '../usage.ts';

const CPU: Measure = { name: 'Relay CPU for each token, 100 windows', unit: 'ms', goal: { ratio: 0.33 } };
const CROWDED: Measure = { name: 'Token delay at the 99th percentile, 100 windows', unit: 'ms', goal: { under: 100 } };
const TYPICAL: Measure = { name: 'Token delay at the median, two windows', unit: 'ms' };
const WORST: Measure = { name: 'Token delay at the 99th percentile, two windows', unit: 'ms' };
/** This many tokens are enough to measure delay. */
const SHORT_REPLY = 400;

export const fanOut: Scenario = {
  about: 'a reply through the relay to 100 windows, and to two',
  async run(stage): Promise<Row[]> {
    function trials(
      { windows, tokens }: { readonly windows: number; readonly tokens: number },
      measures: readonly Measure[],
      figures: (delays: readonly number[], cpuMs: number) => number[],
    ): Trial[] {
      return [belayRoom(stage), yPartyServer].map((who) => ({
        who,
        measures,
        async prepare(): Promise<Sampler> {
          const { relayPid, play } = await who.gather(stage, { windows });
          return async (run) => {
            const before = cpuMs(relayPid);
            const delays = await play(replyOf(stage.seed, run + 1, tokens));
            return figures(delays, cpuMs(relayPid) - before);
          };
        },
      }));
    }
    const race = new Race(stage);
    const two = trials({ windows: 2, tokens: SHORT_REPLY }, [TYPICAL, WORST], (delays) =>
      [50, 99].map((percent) => percentile(delays, percent)),
    );
    await race.run(two, { runs: 3, abreast: 2 });
    const hundred = trials({ windows: 100, tokens: TOKENS }, [CPU, CROWDED], (delays, cpu) => [
      cpu / TOKENS,
      percentile(delays, 99),
    ]);
    await race.run(hundred, { runs: 3 });
    return race.results([CPU, CROWDED, TYPICAL, WORST]);
  },
};
