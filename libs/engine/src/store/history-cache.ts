// Keeps the history that a turn has read. An agent reads all of its context for each step, and would otherwise query and
// parse more of it with every step.
import type { HistoryItem } from '@belay/agent';

/** About a million tokens. A reader that goes further back empties the cache. */
const MAX_CHARACTERS = 4 * 2 ** 20;

export interface HistoryRow {
  readonly id: number;
  readonly item: HistoryItem;
  /** The length of the item's JSON. */
  readonly characters: number;
}

/** Rows are only ever appended, so the row before a given one stays the same. The newest is not cached. */
export class HistoryCache {
  readonly #previous = new Map<number, HistoryRow | undefined>();
  #characters = 0;

  /** Returns the row before the one with this id, and calls `read` for it unless it is known. */
  findPrevious(id: number, read: () => HistoryRow | undefined): HistoryRow | undefined {
    if (this.#previous.has(id)) return this.#previous.get(id);
    const row = read();
    if (this.#characters > MAX_CHARACTERS) this.clear();
    this.#characters += row?.characters ?? 0;
    this.#previous.set(id, row);
    return row;
  }

  clear(): void {
    this.#previous.clear();
    this.#characters = 0;
  }
}
