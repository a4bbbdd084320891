// Opening costs the same at any length.
import { rmSync } from 'node:fs';
import { Home } from '@belay/home';
import type { Machine } from '../../machine.ts';
import type { Screen } from '../../screen.ts';
import { describeLength, LAST_WORDS, LENGTHS } from '../histories.ts';
import { type Figure, median, type Scenario } from '../scenario.ts';
import { quit, sight } from '../sight.ts';
import type { Pair, Route } from '../stage.ts';

const RUNS = 9;
const TOLERANCE = 0.1;

interface Case {
  readonly name: string;
  readonly route: Route;
  prepare?(pair: Pair): void | Promise<void>;
}

const CASES: readonly Case[] = [
  { name: 'local, replica', route: 'local' },
  { name: 'local, no replica', route: 'local', prepare: ({ far }) => forgetReplicas(far) },
  { name: 'relay, replica', route: 'relay' },
  { name: 'relay, no replica', route: 'relay', prepare: ({ near }) => forgetReplicas(near) },
  {
    // Last, because it ends `serve`.
    name: 'local, no replica, no engine',
    route: 'local',
    async prepare({ far }) {
      await far.run(['engine', 'stop']);
      forgetReplicas(far);
    },
  },
];

export const open: Scenario = {
  about: 'launch to the last message shown and a typed key echoed',
  async run(stage) {
    const [few, many] = LENGTHS;
    const pairs = { few: await stage.pair({ messages: few }), many: await stage.pair({ messages: many }) };
    const figures: Figure[] = [];
    for (const { name, route, prepare } of CASES) {
      const samples = { few: [] as number[], many: [] as number[] };
      // Run 0 fills the replica and the compile cache. The lengths take turns to go first, so drift falls on both.
      for (let run = 0; run <= RUNS; run++) {
        for (const length of run % 2 ? (['few', 'many'] as const) : (['many', 'few'] as const)) {
          await prepare?.(pairs[length]);
          const ms = await timeOpening(() => pairs[length].window(route));
          if (run > 0) samples[length].push(ms);
        }
      }
      const ratio = median(samples.many) / median(samples.few);
      const target = { wanted: `within 10% (${ratio.toFixed(2)}x)`, met: Math.abs(ratio - 1) <= TOLERANCE };
      figures.push(
        { name: `${name}, ${describeLength(few)}`, unit: 'ms', samples: samples.few },
        { name: `${name}, ${describeLength(many)}`, unit: 'ms', samples: samples.many, target },
      );
    }
    return figures;
  },
};

async function timeOpening(launch: () => Screen): Promise<number> {
  const began = performance.now();
  const screen = launch();
  await sight(screen, LAST_WORDS);
  screen.type('#');
  const echoed = await sight(screen, '› #');
  await quit(screen);
  return echoed - began;
}

function forgetReplicas({ belayHome }: Machine): void {
  const { deviceStore } = new Home({ BELAY_HOME: belayHome });
  for (const suffix of ['', '-wal', '-shm']) rmSync(deviceStore + suffix, { force: true });
}
