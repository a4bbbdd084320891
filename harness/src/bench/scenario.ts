// The interface of a benchmark scenario, and the figures that it returns.
import type { Comparison } from './comparison.ts';
import type { Testbed } from './testbed.ts';

export interface Scenario {
  readonly about: string;
  /** The scenario mostly waits, so it runs last, at the same time as the others that do. */
  readonly mostlyWaits?: boolean;
  /** The scenario measures both Node and Deno, regardless of `--runtime`. */
  readonly bothRuntimes?: boolean;
  run(testbed: Testbed): Promise<Row[]>;
}

/** One row of results. A string is a remark, such as why something could not be measured. */
export type Row = Figure | Comparison | Growth | string;

export interface Figure {
  readonly name: string;
  readonly unit: string;
  readonly samples: readonly number[];
  readonly target?: Target;
}

/** The milliseconds that some cases take at a usual size, which `name` describes, and at ten times that. */
export interface Growth {
  readonly name: string;
  readonly cases: readonly GrowthCase[];
}

export interface GrowthCase {
  readonly name: string;
  readonly usual: readonly number[];
  readonly tenfold: readonly number[];
}

interface Target {
  /** The target, in words. */
  readonly wanted: string;
  readonly met: boolean;
}

/** Gives a figure a target, which is met only if every sample is under the limit. */
export function withLimit(limit: number, figure: Figure): Figure {
  return { ...figure, target: { wanted: `all under ${limit}`, met: Math.max(...figure.samples) < limit } };
}

/** A count whose target is one exact value. */
export function exactly(wanted: number, name: string, found: number): Figure {
  return { name, unit: '', samples: [found], target: { wanted: String(wanted), met: found === wanted } };
}

/** Collects samples by name, for scenarios that measure many things in each run. */
export class Samples {
  readonly #figures = new Map<string, Figure>();

  add(name: string, unit: string, sample: number): void {
    this.#figures.set(name, { name, unit, samples: [...(this.#figures.get(name)?.samples ?? []), sample] });
  }

  /** Returns the figures in the order that they were first sampled. */
  figures(): Figure[] {
    return [...this.#figures.values()];
  }
}
