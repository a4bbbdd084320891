// Measures how soon a window catches up after a long outage that starts and ends without warning.
import { setTimeout as sleep } from 'node:timers/promises';
import type { FaultProxy } from '../../fault-proxy.ts';
import type { Measure } from '../comparison.ts';
import { ComparisonRunner, type Sampler, type Trial } from '../comparison-runner.ts';
import { REMOTE_PEERS } from '../contenders/all.ts';
import { belay } from '../contenders/belay.ts';
import { type Contender, type NetworkProxy, requireProxy, type Setup } from '../contenders/contender.ts';
import { openCountingWindow } from '../contenders/counting-window.ts';
import { Firewall } from '../firewall.ts';
import type { Row, Scenario } from '../scenario.ts';

const OUTAGE_MS = 20_000;
const DEADLINE_MS = 15_000;
/** All contenders run at once, so each streams slowly, and their outages are staggered. */
const TOKENS_PER_SECOND = 10;
const STAGGER_MS = 350;

const DROPPED: Measure = {
  name: 'Caught up after 20 s of dropped packets',
  unit: 'ms',
  goal: { ratio: 0.15, among: { name: 'the best over TCP', has: (peer) => !peer.includes('mosh') } },
};
const OTHERS: Measure = { name: 'Caught up after other 20 s outages', unit: 'ms', goal: { under: 1_000 } };

/** Starts an outage, and returns a function that ends it. */
type StartOutage<S> = (setup: S) => () => void;

export const outage: Scenario = {
  about: 'the end of a 20 s outage, to the last word that the model had said by then on screen',
  mostlyWaits: true,
  bothRuntimes: true,
  async run(testbed): Promise<Row[]> {
    let prepared = 0;
    function trial<S extends Setup>(contender: Contender<S>, measure: Measure, startOutage: StartOutage<S>): Trial {
      return {
        contender,
        measures: [measure],
        async prepare(): Promise<Sampler> {
          const position = prepared++;
          const { setup, turn, catchUp } = await openCountingWindow(testbed, contender, TOKENS_PER_SECOND);
          return async () => {
            await sleep(position * STAGGER_MS);
            return turn(async () => {
              const heal = startOutage(setup);
              await sleep(OUTAGE_MS);
              heal();
              return [await catchUp('last', DEADLINE_MS)];
            });
          };
        },
      };
    }

    const { firewall } = testbed;
    const remote: Contender[] = [...REMOTE_PEERS, ...belay('relay'), ...belay('ssh')];
    const dropping = (firewall: Firewall): Trial[] => [
      ...remote.map((contender) => trial(contender, DROPPED, ({ proxy }) => drop(firewall, proxy))),
      ...belay('relay', "engine's packets dropped").map((contender) =>
        trial(contender, OTHERS, ({ engineProxy }) => drop(firewall, engineProxy)),
      ),
    ];
    const stalling = [
      ...belay('relay', "window's connection stalled").map((contender) =>
        trial(contender, OTHERS, ({ proxy }) => stallForever(proxy)),
      ),
      ...belay('relay', "engine's connection stalled").map((contender) =>
        trial(contender, OTHERS, ({ engineProxy }) => stallForever(engineProxy)),
      ),
    ];
    const runner = new ComparisonRunner(testbed);
    await runner.run([...(firewall ? dropping(firewall) : []), ...stalling], {
      runs: 3,
      concurrency: Number.POSITIVE_INFINITY,
    });
    const results = runner.results([DROPPED, OTHERS]);
    return firewall ? results : [...results, `No packets were really dropped: that needs ${Firewall.NEEDS}.`];
  },
};

const drop = (firewall: Firewall, proxy: NetworkProxy | undefined): (() => void) =>
  firewall.drop(requireProxy(proxy).url);

function stallForever(proxy: FaultProxy | undefined): () => void {
  const { stall, heal } = requireProxy(proxy);
  stall({ forget: true });
  return heal;
}
