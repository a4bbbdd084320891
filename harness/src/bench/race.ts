// Runs a comparison. It samples the contenders in turn, so that other load on the machine affects them all equally.
import { type Contest, type Entrant, type Entry, judge, type Measure } from './contest.ts';
import type { Stage } from './stage.ts';

/** Preparation is not timed, so several trials are prepared at once. */
const PREPARED_ABREAST = 3;

/** Takes one sample for each of the trial's measures. */
export type Sampler = (run: number) => Promise<readonly number[]>;

export interface Trial {
  readonly who: Entrant;
  readonly measures: readonly Measure[];
  /** Sets up and warms up the contender. */
  prepare(): Promise<Sampler>;
}

export interface Rules {
  readonly runs: number;
  /** A slow contender stops early once it has had three runs and has spent this long. */
  readonly enoughMs?: number;
  /** How many contenders are sampled at once. */
  readonly abreast?: number;
}

interface Runner {
  readonly trial: Trial;
  readonly entries: readonly Entry[];
  sample?: Sampler;
  spentMs: number;
}

export class Race {
  readonly #stage: Stage;
  readonly #entries = new Map<Measure, Entry[]>();

  constructor(stage: Stage) {
    this.#stage = stage;
  }

  /** A contender that throws is dropped, with the error in place of its result, and the others continue. */
  async run(
    trials: readonly Trial[],
    { runs, enoughMs = Number.POSITIVE_INFINITY, abreast = 1 }: Rules,
  ): Promise<void> {
    const runners = trials.filter(({ who }) => this.#stage.admits(who)).map((trial) => this.#enter(trial));
    await each(runners, PREPARED_ABREAST, async (runner) => {
      runner.sample = await runner.trial.prepare();
    });
    for (let run = 0; run < this.#stage.runs(runs); run++) {
      const left = runners.filter(({ sample, spentMs }) => sample && (run < 3 || spentMs < enoughMs));
      await each(run % 2 ? left.toReversed() : left, abreast, async (runner) => {
        const began = performance.now();
        const samples = (await runner.sample?.(run)) ?? [];
        for (const [index, sample] of samples.entries()) runner.entries[index]?.samples.push(sample);
        runner.spentMs += performance.now() - began;
      });
    }
  }

  results(measures: readonly Measure[]): Contest[] {
    return measures.filter((measure) => this.#entries.has(measure)).map((measure) => judge(measure, this.#entries));
  }

  #enter(trial: Trial): Runner {
    const entries = trial.measures.map((measure) => {
      const entry: Entry = { name: trial.who.name, ours: trial.who.ours, samples: [] };
      this.#entries.set(measure, [...(this.#entries.get(measure) ?? []), entry]);
      return entry;
    });
    return { trial, entries, spentMs: 0 };
  }
}

async function each(
  runners: readonly Runner[],
  abreast: number,
  job: (runner: Runner) => Promise<void>,
): Promise<void> {
  const queue = runners.values();
  async function work(): Promise<void> {
    for (const runner of queue) await job(runner).catch((error: Error) => retire(runner, error));
  }
  await Promise.all(runners.slice(0, abreast).map(work));
}

function retire(runner: Runner, { message }: Error): void {
  runner.sample = undefined;
  for (const entry of runner.entries) entry.failure = message;
}

/** Calls `make` on first use only, for setup that several trials share and that may not be needed. */
export function lazily<T>(make: () => Promise<T>): () => Promise<T> {
  let made: Promise<T> | undefined;
  return () => (made ??= make());
}
