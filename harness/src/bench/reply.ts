// The reply that every contender streams: 2,000 tokens of 5.7 bytes, at 200 a second.
import { Prose } from './prose.ts';

export const TOKENS = 2_000;
export const TOKENS_PER_SECOND = 200;
/** Enough to load whatever a first turn loads, which is no part of streaming. */
export const WARM_UP_TOKENS = 50;
const TOKEN_BYTES = 5.7;

export interface Reply {
  readonly tokens: readonly string[];
  readonly ending: string;
}

/** How long the text is once it has this many tokens. */
export const lengthAt = (tokens: number): number => Math.round(tokens * TOKEN_BYTES);

/** The same for the same arguments. */
export function replyOf(seed: number, turn: number, tokens: number): Reply {
  const ending = `That ends reply ${turn}.`;
  const text = new Prose(seed + turn).markdown(lengthAt(tokens), ending);
  return { ending, tokens: Array.from({ length: tokens }, (_, at) => text.slice(lengthAt(at), lengthAt(at + 1))) };
}
