// The reply that every contender streams: 2,000 tokens of 5.7 bytes, at 200 tokens a second.
import { Prose } from '../prose.ts';

export const TOKENS = 2_000;
export const TOKENS_PER_SECOND = 200;
/** The length of a first, untimed reply, which loads the code that a turn needs. */
export const WARM_UP_TOKENS = 50;
const TOKEN_BYTES = 5.7;

export interface Reply {
  readonly tokens: readonly string[];
  readonly ending: string;
}

/** Returns the length of the text after this many tokens. */
export const lengthAt = (tokens: number): number => Math.round(tokens * TOKEN_BYTES);

/** Returns the same reply for the same arguments. */
export function generateReply(seed: number, turn: number, tokens: number): Reply {
  const ending = `That ends reply ${turn}.`;
  const text = new Prose(seed + turn).markdown(lengthAt(tokens), ending);
  return { ending, tokens: Array.from({ length: tokens }, (_, at) => text.slice(lengthAt(at), lengthAt(at + 1))) };
}
