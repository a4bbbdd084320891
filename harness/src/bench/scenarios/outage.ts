// Measures how soon a window catches up after a long outage that starts and ends without warning.
import { setTimeout as sleep } from 'node:timers/promises';
import type { FaultProxy } from '../../fault-proxy.ts';
import { REMOTE_PEERS } from '../contenders/all.ts';
import { belay } from '../contenders/belay.ts';
import { type Contender, type Link, present, type Rig } from '../contenders/contender.ts';
import type { Measure } from '../contest.ts';
import { startCounting } from '../counting.ts';
import { Firewall } from '../firewall.ts';
import { Race, type Sampler, type Trial } from '../race.ts';
import type { Row, Scenario } from '../scenario.ts';

const OUTAGE_MS = 20_000;
const DEADLINE_MS = 15_000;
/** All contenders run at once, so each streams slowly, and their outages are staggered. */
const TOKENS_PER_SECOND = 10;
const STAGGER_MS = 350;

const DROPPED: Measure = {
  name: 'Current again after 20 s of dropped packets',
  unit: 'ms',
  goal: { ratio: 0.15, among: { name: 'the best over TCP', has: (peer) => !peer.includes('mosh') } },
};
const OTHERS: Measure = { name: 'Current again after other 20 s outages', unit: 'ms', goal: { under: 1_000 } };

/** Starts an outage, and returns a function that ends it. */
type Cut<Set> = (rig: Set) => () => void;

export const outage: Scenario = {
  about: 'the end of a 20 s outage, to the last word that the model had said by then on screen',
  waits: true,
  bothRuntimes: true,
  async run(stage): Promise<Row[]> {
    let places = 0;
    function trial<Set extends Rig>(who: Contender<Set>, measure: Measure, cut: Cut<Set>): Trial {
      return {
        who,
        measures: [measure],
        async prepare(): Promise<Sampler> {
          const place = places++;
          const { rig, turn, catchUp } = await startCounting(stage, who, TOKENS_PER_SECOND);
          return async () => {
            await sleep(place * STAGGER_MS);
            return turn(async () => {
              const heal = cut(rig);
              await sleep(OUTAGE_MS);
              heal();
              return [await catchUp('last', DEADLINE_MS)];
            });
          };
        },
      };
    }

    const { firewall } = stage;
    const remote: Contender[] = [...REMOTE_PEERS, ...belay('relay'), ...belay('ssh')];
    const dropping = (wall: Firewall): Trial[] => [
      ...remote.map((who) => trial(who, DROPPED, ({ link }) => drop(wall, link))),
      ...belay('relay', "engine's packets dropped").map((who) =>
        trial(who, OTHERS, ({ uplink }) => drop(wall, uplink)),
      ),
    ];
    const forgetting = [
      ...belay('relay', "window's link forgotten").map((who) => trial(who, OTHERS, ({ link }) => forget(link))),
      ...belay('relay', "engine's link forgotten").map((who) => trial(who, OTHERS, ({ uplink }) => forget(uplink))),
    ];
    const race = new Race(stage);
    await race.run([...(firewall ? dropping(firewall) : []), ...forgetting], {
      runs: 3,
      abreast: Number.POSITIVE_INFINITY,
    });
    const results = race.results([DROPPED, OTHERS]);
    return firewall ? results : [...results, `No packets were really dropped: that needs ${Firewall.NEEDS}.`];
  },
};

const drop = (firewall: Firewall, link: Link | undefined): (() => void) => firewall.drop(present(link).url);

function forget(link: FaultProxy | undefined): () => void {
  const { stall, heal } = present(link);
  stall({ forget: true });
  return heal;
}
