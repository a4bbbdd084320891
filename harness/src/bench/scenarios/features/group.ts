// A group of features that share a fixture, which is built once at a usual size and once at ten times that.
import { type Growth, Samples } from '../../scenario.ts';
import type { Testbed } from '../../testbed.ts';

const RUNS = 3;
/** No further run starts once the runs at one size have taken this long. */
const ENOUGH_MS = 6_000;

export type Scale = 1 | 10;

interface Definition<Fixture> {
  /** What is measured, and its usual size. */
  readonly name: string;
  prepare(testbed: Testbed, scale: Scale): Promise<Fixture>;
  /**
   * Each case returns its milliseconds, and throws if the feature did not do its work. A run takes them in order, so a
   * case may go on from where the one before it stopped.
   */
  readonly cases: Readonly<Record<string, (fixture: Fixture) => Promise<number>>>;
}

export interface Group {
  readonly name: string;
  measure(testbed: Testbed): Promise<Growth>;
}

export function defineGroup<Fixture>({ name, prepare, cases }: Definition<Fixture>): Group {
  async function sample(testbed: Testbed, scale: Scale): Promise<(readonly number[])[]> {
    const fixture = await prepare(testbed, scale);
    const samples = new Samples();
    const began = performance.now();
    for (let run = 0; run < testbed.runs(RUNS) && performance.now() - began < ENOUGH_MS; run++)
      for (const [title, time] of Object.entries(cases)) samples.add(title, 'ms', await time(fixture));
    return samples.figures().map((figure) => figure.samples);
  }
  return {
    name,
    async measure(testbed): Promise<Growth> {
      const usual = await testbed.part((own) => sample(own, 1));
      const tenfold = await testbed.part((own) => sample(own, 10));
      return {
        name,
        cases: Object.keys(cases).map((title, at) => ({
          name: title,
          usual: usual[at] ?? [],
          tenfold: tenfold[at] ?? [],
        })),
      };
    },
  };
}
