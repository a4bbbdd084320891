// What the model has been shown of a file (W2). It is read from the history, so it lasts as long as that does.
import type { Seen, Turn } from '../agent.ts';
import { remembered } from './history.ts';

/** Newest first. A read in the reply that is being carried out does not count, since its result has not been sent. */
export function* seenOf(turn: Pick<Turn, 'history'>, path: string): Generator<Seen> {
  let isSent = false;
  for (const { memo } of remembered(turn)) {
    if (memo.kind === 'step') isSent = true;
    const seen = memo.kind === 'result' ? memo.result.seen : undefined;
    if (seen?.path === path && (isSent || seen.written)) yield seen;
  }
}
