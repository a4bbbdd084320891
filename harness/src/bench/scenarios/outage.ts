// Text moves again soon after a long silence, which nothing announces the start or the end of.
import { setTimeout as sleep } from 'node:timers/promises';
import type { FaultProxy } from '../../fault-proxy.ts';
import { type Counting, startCounting } from '../counting.ts';
import { Firewall } from '../firewall.ts';
import { type Figure, type Scenario, under } from '../scenario.ts';
import { SIDES, type Side } from '../stage.ts';

const RUNS = 3;
const OUTAGE_MS = 20_000;
const LIMIT_MS = 1_000;
const SETTLE_MS = 1_500;
/** The cases run side by side, so each streams slowly, and they recover at different moments. */
const TOKENS_PER_SECOND = 50;
const STAGGER_MS = 1_500;

/** Begins an outage, and returns what ends it. */
type Cut = (link: FaultProxy) => () => void;

interface Case extends Counting {
  readonly name: string;
  readonly side: Side;
  readonly cut: Cut;
}

export const outage: Scenario = {
  about: 'the end of a 20 s outage, to a word on screen that the model said after it',
  waits: true,
  async run(stage) {
    const { firewall } = stage;
    const cuts: [string, Cut][] = [['connections forgotten', forget]];
    if (firewall) cuts.push(['packets dropped', ({ url }) => firewall.drop(url)]);
    const cases: Case[] = [];
    for (const [how, cut] of cuts) {
      for (const side of SIDES) {
        cases.push({
          ...(await startCounting(stage, TOKENS_PER_SECOND)),
          name: `the ${side}'s side, ${how}`,
          side,
          cut,
        });
      }
    }
    const figures = await Promise.all(cases.map((each, index) => sleep(index * STAGGER_MS).then(() => measure(each))));
    return firewall ? figures : [...figures, `No packets were really dropped: that needs ${Firewall.NEEDS}.`];
  },
};

const forget: Cut = (link) => {
  link.stall({ forget: true });
  return link.heal;
};

async function measure({ name, side, cut, links, catchUp, checkWhole }: Case): Promise<Figure> {
  const samples: number[] = [];
  for (let run = 0; run < RUNS; run++) {
    await sleep(SETTLE_MS);
    const heal = cut(links[side]);
    await sleep(OUTAGE_MS);
    heal();
    samples.push(await catchUp());
  }
  checkWhole();
  return under(LIMIT_MS, { name, unit: 'ms', samples });
}
