// Runs a comparison. It samples the contenders in turn, so that other load on the machine affects them all equally.
import { type Comparison, compareEntries, type Entry, type Measure, type Participant } from './comparison.ts';
import type { Testbed } from './testbed.ts';

/** Preparation is not timed, so several trials are prepared at once. */
const PREPARE_CONCURRENCY = 3;

/** Takes one sample for each of the trial's measures. */
export type Sampler = (run: number) => Promise<readonly number[]>;

export interface Trial {
  readonly contender: Participant;
  readonly measures: readonly Measure[];
  /** Sets up and warms up the contender. */
  prepare(): Promise<Sampler>;
}

interface SamplingOptions {
  readonly runs: number;
  /** A slow contender stops early once it has had three runs and has spent this long. */
  readonly timeBudgetMs?: number;
  /** How many contenders are sampled at once. */
  readonly concurrency?: number;
}

interface TrialState {
  readonly trial: Trial;
  readonly entries: readonly Entry[];
  sample?: Sampler;
  spentMs: number;
}

export class ComparisonRunner {
  readonly #testbed: Testbed;
  readonly #entries = new Map<Measure, Entry[]>();

  constructor(testbed: Testbed) {
    this.#testbed = testbed;
  }

  /** A contender that throws is dropped, with the error in place of its result, and the others continue. */
  async run(
    trials: readonly Trial[],
    { runs, timeBudgetMs = Number.POSITIVE_INFINITY, concurrency = 1 }: SamplingOptions,
  ): Promise<void> {
    const states = trials
      .filter(({ contender }) => this.#testbed.isSelected(contender))
      .map((trial) => this.#register(trial));
    await forEachTrial(states, PREPARE_CONCURRENCY, async (state) => {
      state.sample = await state.trial.prepare();
    });
    for (let run = 0; run < this.#testbed.runs(runs); run++) {
      const left = states.filter(({ sample, spentMs }) => sample && (run < 3 || spentMs < timeBudgetMs));
      await forEachTrial(run % 2 ? left.toReversed() : left, concurrency, async (state) => {
        const began = performance.now();
        const samples = (await state.sample?.(run)) ?? [];
        for (const [index, sample] of samples.entries()) state.entries[index]?.samples.push(sample);
        state.spentMs += performance.now() - began;
      });
    }
  }

  results(measures: readonly Measure[]): Comparison[] {
    return measures
      .filter((measure) => this.#entries.has(measure))
      .map((measure) => compareEntries(measure, this.#entries));
  }

  #register(trial: Trial): TrialState {
    const entries = trial.measures.map((measure) => {
      const entry: Entry = { name: trial.contender.name, ours: trial.contender.ours, samples: [] };
      this.#entries.set(measure, [...(this.#entries.get(measure) ?? []), entry]);
      return entry;
    });
    return { trial, entries, spentMs: 0 };
  }
}

async function forEachTrial(
  states: readonly TrialState[],
  concurrency: number,
  job: (state: TrialState) => Promise<void>,
): Promise<void> {
  const queue = states.values();
  async function work(): Promise<void> {
    for (const state of queue) await job(state).catch((error: Error) => markFailed(state, error));
  }
  await Promise.all(states.slice(0, concurrency).map(work));
}

function markFailed(state: TrialState, { message }: Error): void {
  state.sample = undefined;
  for (const entry of state.entries) entry.failure = message;
}

/** Calls `make` on first use only, for setup that several trials share and that may not be needed. */
export function lazily<T>(make: () => Promise<T>): () => Promise<T> {
  let made: Promise<T> | undefined;
  return () => (made ??= make());
}
