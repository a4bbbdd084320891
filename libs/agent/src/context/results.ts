// Shortens tool results to fit a small context, so that none is summarised before the model has seen it.
import { type Placed, shorten, tokensIn, weigh } from './history.ts';
import type { Context, Room } from './recall.ts';

/** So that one call cannot fill the context. */
const RESULT_SHARE = 0.3;
/** With the instructions and the tools, one step's results that take more than this cannot follow even a summary. */
const ROOM_SHARE = 0.7;
/** They are then cut to this in all, which a compaction keeps. */
const STEP_SHARE = 0.3;
/** Of a request that was too long. If the newest results are more of it than this, a summary would take them too. */
const NEWEST_SHARE = 0.4;
const SHORTEST_TOKENS = 200;

export function* withResultsShortened(history: Iterable<Placed>, room: Room): Generator<Placed> {
  const results: Placed[] = [];
  for (const each of history) {
    if (each.memo.kind === 'result') results.push(each);
    else yield* [...shortened(results.splice(0), room), each];
  }
  yield* shortened(results, room);
}

/** Half of what the newest results took in a request that was too long, if they were much of it and can be halved. */
export function halvedResults({ placed, weight }: Context): number | undefined {
  const step = placed.findIndex(({ memo }) => memo.kind !== 'result' && memo.kind !== 'aside');
  const tokens = placed.slice(0, step).reduce((sum, { memo }) => sum + (memo.kind === 'result' ? weigh(memo) : 0), 0);
  return tokens > weight * NEWEST_SHARE && tokens / 2 > SHORTEST_TOKENS ? tokens / 2 : undefined;
}

function shortened(
  results: readonly Placed[],
  { limit, fixed, results: most = Number.POSITIVE_INFINITY }: Room,
): Placed[] {
  const longest = limit * RESULT_SHARE;
  const sizes = results.map(({ memo }) => (memo.kind === 'result' ? Math.min(tokensIn(memo.result.text), longest) : 0));
  const fits = fixed + sizes.reduce((sum, size) => sum + size, 0) <= limit * ROOM_SHARE;
  const tokens = Math.min(longest, evenShare(sizes, fits ? most : Math.min(most, limit * STEP_SHARE)));
  return results.map((each) => {
    const { memo } = each;
    if (memo.kind !== 'result') return each;
    return { ...each, memo: { ...memo, result: { ...memo.result, text: shorten(memo.result.text, tokens) } } };
  });
}

/** The most that any may have of `total`, when the small ones stay whole. */
function evenShare(sizes: readonly number[], total: number): number {
  let left = total;
  for (const [index, size] of sizes.toSorted((one, other) => one - other).entries()) {
    const share = left / (sizes.length - index);
    if (size > share) return share;
    left -= size;
  }
  return total;
}
