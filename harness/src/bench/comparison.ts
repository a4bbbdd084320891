// Compares belay with its peers on one measure, and checks the result against its target. Lower is always better.
import { median } from './statistics.ts';

export interface Participant {
  readonly name: string;
  /** True for belay, and false for a peer. */
  readonly ours: boolean;
}

export interface Measure {
  readonly name: string;
  readonly unit: string;
  readonly goal?: Goal;
}

type Goal =
  /** A ratio to the best peer, or to the best one in `among`. `appliesTo` exempts some of belay's contenders. */
  | { readonly ratio: number; readonly among?: PeerFilter; appliesTo?(ours: string): boolean }
  /** A ratio to the same contender's result in another measure. */
  | { readonly ratio: number; readonly own: Measure }
  /** A limit that every sample must be under. */
  | { readonly under: number };

interface PeerFilter {
  readonly name: string;
  has(peer: string): boolean;
}

export interface Entry extends Participant {
  readonly samples: number[];
  /** The error that stopped this contender from being sampled. */
  failure?: string;
}

export interface ComparedEntry extends Entry {
  readonly ratio?: number;
  /** Whether the target is met. It is absent if no target applies. */
  readonly met?: boolean;
}

export interface Comparison {
  readonly name: string;
  readonly unit: string;
  /** The target, in words. */
  readonly wanted?: string;
  /** The peer that the ratios are relative to, and the target ratio. */
  readonly rival?: { readonly name: string; readonly ratio?: number };
  /** One entry for each contender, with belay's first. */
  readonly standings: readonly ComparedEntry[];
}

export type Entries = ReadonlyMap<Measure, readonly Entry[]>;

export function compareEntries(measure: Measure, all: Entries): Comparison {
  const { name, unit, goal } = measure;
  const entries = (all.get(measure) ?? []).toSorted((a, b) => Number(b.ours) - Number(a.ours));
  const evaluateAll = (evaluate: (entry: Entry) => Partial<ComparedEntry>): ComparedEntry[] =>
    entries.map((entry) => (entry.ours && hasResult(entry) ? { ...entry, ...evaluate(entry) } : entry));

  if (goal && 'under' in goal) {
    const standings = evaluateAll(({ samples }) => ({ met: Math.max(...samples) < goal.under }));
    return { name, unit, wanted: `all under ${goal.under.toLocaleString('en')}`, standings };
  }
  if (goal && 'own' in goal) {
    const own = (entry: Entry): Entry | undefined => all.get(goal.own)?.find((other) => other.name === entry.name);
    const standings = evaluateAll((entry) => compare(entry, own(entry), goal.ratio));
    return { name, unit, wanted: `${goal.ratio}x its own figure above`, standings };
  }
  const [best] = entries
    .filter((entry) => !entry.ours && hasResult(entry) && (goal?.among?.has(entry.name) ?? true))
    .toSorted((a, b) => median(a.samples) - median(b.samples));
  return {
    name,
    unit,
    wanted: goal && `${goal.ratio}x ${goal.among?.name ?? 'the best peer'}`,
    rival: best && { name: best.name, ratio: goal?.ratio },
    standings: evaluateAll((entry) =>
      compare(entry, best, goal?.appliesTo?.(entry.name) === false ? undefined : goal?.ratio),
    ),
  };
}

const hasResult = ({ samples, failure }: Entry): boolean => samples.length > 0 && failure === undefined;

function compare(entry: Entry, other: Entry | undefined, wanted: number | undefined): Partial<ComparedEntry> {
  if (!other || !hasResult(other)) return {};
  const ratio = median(entry.samples) / median(other.samples);
  return { ratio, met: wanted === undefined ? undefined : ratio <= wanted };
}
