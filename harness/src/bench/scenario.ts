// What a scenario is: something that sets a stage, measures, and returns figures.
import type { Contest } from './contest.ts';
import type { Stage } from './stage.ts';

export interface Scenario {
  readonly about: string;
  /** It spends its time waiting, so it runs last, beside others that do. */
  readonly waits?: boolean;
  /** It measures Node and Deno side by side, whichever runtime was asked for. */
  readonly bothRuntimes?: boolean;
  run(stage: Stage): Promise<Row[]>;
}

/** A string is a remark, such as why something could not be measured. */
export type Row = Figure | Contest | string;

export interface Figure {
  readonly name: string;
  readonly unit: string;
  readonly samples: readonly number[];
  readonly target?: Target;
}

export interface Target {
  readonly wanted: string;
  readonly met: boolean;
}

export function median(samples: readonly number[]): number {
  const sorted = samples.toSorted((a, b) => a - b);
  const middle = (sorted.length - 1) / 2;
  return ((sorted[Math.floor(middle)] ?? Number.NaN) + (sorted[Math.ceil(middle)] ?? Number.NaN)) / 2;
}

export function percentile(samples: readonly number[], percent: number): number {
  return Float64Array.from(samples).sort()[Math.ceil((samples.length * percent) / 100) - 1] ?? Number.NaN;
}

/** A limit is a promise, so the worst sample has to keep it. */
export function under(limit: number, figure: Figure): Figure {
  return { ...figure, target: { wanted: `all under ${limit}`, met: Math.max(...figure.samples) < limit } };
}

/** Samples by name, for scenarios that take many figures in each run. */
export class Samples {
  readonly #figures = new Map<string, Figure>();

  add(name: string, unit: string, sample: number): void {
    this.#figures.set(name, { name, unit, samples: [...(this.#figures.get(name)?.samples ?? []), sample] });
  }

  /** In the order that they were first taken. */
  figures(): Figure[] {
    return [...this.#figures.values()];
  }
}
