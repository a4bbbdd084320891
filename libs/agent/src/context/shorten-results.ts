// Shortens tool results to fit a small context, so that no result is summarised before the model has seen it.

import type { Context, ContextBudget } from './budget.ts';
import { estimateItemTokens, estimateTokens, type HistoryEntry, shorten } from './history.ts';

/** The most that one result may take, so that a single call cannot fill the context. */
const RESULT_SHARE = 0.3;
/** If one step's results, the system prompt and the tools take more than this, even compacting cannot make them fit. */
const MAX_REQUEST_SHARE = 0.7;
/** In that case the step's results are cut to this total, which a compaction keeps. */
const STEP_SHARE = 0.3;
/** If the newest results are more than this share of an oversized request, compacting would summarise them unseen. */
const NEWEST_SHARE = 0.4;
const SHORTEST_TOKENS = 200;

export function* shortenResults(history: Iterable<HistoryEntry>, budget: ContextBudget): Generator<HistoryEntry> {
  const results: HistoryEntry[] = [];
  for (const each of history) {
    if (each.item.kind === 'result') results.push(each);
    else yield* [...shortenStepResults(results.splice(0), budget), each];
  }
  yield* shortenStepResults(results, budget);
}

/** After a request was too long: half the size of its newest results, or undefined if halving them would not help. */
export function halveResultBudget({ entries, estimate: weight }: Context): number | undefined {
  const step = entries.findIndex(({ item }) => item.kind !== 'result' && item.kind !== 'aside');
  const tokens = entries
    .slice(0, step)
    .reduce((sum, { item }) => sum + (item.kind === 'result' ? estimateItemTokens(item) : 0), 0);
  return tokens > weight * NEWEST_SHARE && tokens / 2 > SHORTEST_TOKENS ? tokens / 2 : undefined;
}

function shortenStepResults(
  results: readonly HistoryEntry[],
  { limit, fixed, results: most = Number.POSITIVE_INFINITY }: ContextBudget,
): HistoryEntry[] {
  const longest = limit * RESULT_SHARE;
  const sizes = results.map(({ item }) =>
    item.kind === 'result' ? Math.min(estimateTokens(item.result.text), longest) : 0,
  );
  const fits = fixed + sizes.reduce((sum, size) => sum + size, 0) <= limit * MAX_REQUEST_SHARE;
  const tokens = Math.min(longest, evenShare(sizes, fits ? most : Math.min(most, limit * STEP_SHARE)));
  return results.map((each) => {
    const { item } = each;
    if (item.kind !== 'result') return each;
    const text = shorten(item.result.text, tokens);
    return text === item.result.text ? each : { ...each, item: { ...item, result: { ...item.result, text } } };
  });
}

/** The largest cap on each size that keeps the sum within `total`, leaving smaller sizes whole. */
function evenShare(sizes: readonly number[], total: number): number {
  let left = total;
  for (const [index, size] of sizes.toSorted((one, other) => one - other).entries()) {
    const share = left / (sizes.length - index);
    if (size > share) return share;
    left -= size;
  }
  return total;
}
