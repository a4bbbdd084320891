// The paths of workspaces in which somebody is typing `@`. Each list is kept for a while, and renewed as it is used.
import { Alarm, type Clock } from '@belay/wire';
import { FuzzyPaths } from './fuzzy.ts';

const KEEP_MS = 60_000;
/** The keys of one mention share a list. After a longer pause, files may have come and gone. */
const PAUSE_MS = 1_500;
/** A new list that takes longer than this serves the next key instead. */
const PATIENCE_MS = 60;

type List = (signal: AbortSignal) => Promise<string[]>;

interface Index {
  readonly expiry: Alarm;
  usedAt: number;
  known?: FuzzyPaths;
  coming?: Promise<FuzzyPaths>;
}

export class PathIndexes {
  readonly #clock: Clock;
  readonly #indexes = new Map<string, Index>();
  readonly #closed = new AbortController();

  constructor(clock: Clock) {
    this.#clock = clock;
  }

  async get(workspace: string, list: List): Promise<FuzzyPaths> {
    const clock = this.#clock;
    const index: Index = this.#indexes.get(workspace) ?? {
      expiry: new Alarm(clock, () => this.#indexes.delete(workspace)),
      usedAt: 0,
    };
    const { known, usedAt } = index;
    this.#indexes.set(workspace, index);
    index.expiry.set(KEEP_MS);
    index.usedAt = clock.now();
    if (known && (index.coming || index.usedAt - usedAt < PAUSE_MS)) return known;
    index.coming ??= this.#renew(index, list);
    if (!known) return index.coming;
    return Promise.race([
      index.coming,
      new Promise<FuzzyPaths>((resolve) => clock.after(PATIENCE_MS, () => resolve(known))),
    ]);
  }

  close(): void {
    this.#closed.abort();
    for (const { expiry } of this.#indexes.values()) expiry.clear();
  }

  async #renew(index: Index, list: List): Promise<FuzzyPaths> {
    try {
      index.known = new FuzzyPaths(await list(this.#closed.signal));
      return index.known;
    } finally {
      index.coming = undefined;
    }
  }
}
