// Chooses the entry from which to show a transcript, so that about the wanted amount is shown and no block is split.
import type { Entry, Page } from '@belay/conversation';

/** Weight approximates characters on screen. Every block takes a couple of lines, whatever its text. */
export const BLOCK_OVERHEAD_CHARS = 160;
/** The user's own `!command` is drawn with all of its output. */
const COMMAND_WEIGHT = 1_000;

/** The id of the entry to start from, or undefined if these pages do not reach back far enough. */
export function findRecentStart(
  pages: readonly Page[],
  wanted: number,
  openCall: number | undefined,
): number | undefined {
  let weight = 0;
  for (const entry of pages.flatMap((page) => page.entries).reverse()) {
    if (entry.kind === 'message') weight += entry.body.text.length;
    if (entry.kind === 'reply') weight += entry.text.length;
    if (entry.kind === 'message' && entry.task?.name === 'shell') weight += COMMAND_WEIGHT;
    if (!startsBlock(entry)) continue;
    weight += BLOCK_OVERHEAD_CHARS;
    if (weight >= wanted && entry.id <= (openCall ?? entry.id)) return entry.id;
  }
  return undefined;
}

const startsBlock = (entry: Entry): boolean =>
  entry.kind === 'message' || entry.kind === 'call' || (entry.kind === 'reply' && entry.continues === undefined);
