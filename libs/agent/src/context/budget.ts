// How much fits in the model's context, and what was put in it.
import type { HistoryEntry } from './history.ts';

export interface ContextBudget {
  /** The size of the context window, and the part that the system prompt and tool definitions take, in tokens. */
  readonly limit: number;
  readonly fixed: number;
  readonly images: boolean;
  /** A cap on the tokens of one step's results, set after the server has rejected a request as too long. */
  readonly results?: number;
}

export interface Context {
  /** Newest first. When `isFull` is true, the oldest items may be missing. */
  readonly entries: readonly HistoryEntry[];
  /** The provider's last count plus an estimate for newer items, or only an estimate if there is no count. */
  readonly tokens: number;
  /** The estimated tokens of `items` alone. */
  readonly estimate: number;
  readonly isFull: boolean;
  readonly hasImages: boolean;
}
