// Uses a server's own token counts to detect that it silently dropped part of a request.
import { type ContextItem, estimateItemTokens, itemText } from '../context/history.ts';
import { memoize } from '../context/memoize.ts';
import type { Step } from '../step.ts';
import type { ModelRequest } from './model.ts';

type Sent = NonNullable<Step['sent']>;

/** No server has a context this small, so a lower count is a placeholder. */
const SMALLEST_COUNT = 1_000;
/** A server that drops whole messages may count far less than it holds, and belay cannot work in less than this. */
const SMALLEST_CONTEXT = 4_096;
/** A word is nearly always one token or more. */
const TOKENS_PER_WORD = 0.75;
/** A template may render the newest messages differently from older ones. */
const SLACK_TOKENS = 100;
/** Some gateways do not count, and report a token for every four characters. */
const CHARACTERS_PER_WORD = 4;
/** Numbers and code can take more tokens than estimated. */
const ESTIMATE_MARGIN = 1.5;
const WORD = /[A-Za-z]+|\d+/g;

/** What one server's token counts have shown since the engine started. */
export class TruncationCheck {
  /** The largest request that the server was seen to read, as of its last truncation. */
  context: number | undefined;
  #suspect: Sent | undefined;
  #countsAll = true;

  /** Counts reveal only large losses, so a server that is known to truncate is sent nothing that may not fit. */
  mayNotFit({ items }: ModelRequest, model: string): boolean {
    const before = previousRequestSize(items, model);
    if (!this.context || !before) return false;
    const added = items.slice(items.findLastIndex(({ kind }) => kind === 'step'));
    return added.reduce((sum, item) => sum + estimateItemTokens(item) * ESTIMATE_MARGIN, before.tokens) > this.context;
  }

  /**
   * A count is also low when a server leaves out cached tokens. So a `suspect` request is sent again, and counts as
   * `truncated` only if the second count is the same.
   */
  judge(sent: Sent, request: ModelRequest, model: string): 'whole' | 'suspect' | 'truncated' {
    const suspect = this.#suspect?.words === sent.words ? this.#suspect : undefined;
    if (suspect) this.#suspect = undefined;
    if (suspect && suspect.tokens !== sent.tokens) this.#countsAll = false;
    const before = previousRequestSize(request.items, model);
    if (!this.#countsAll || !isTooLow(sent, before)) return 'whole';
    if (!suspect && !this.context) {
      this.#suspect = sent;
      return 'suspect';
    }
    this.context = Math.max(SMALLEST_CONTEXT, sent.tokens, before?.tokens ?? 0);
    return 'truncated';
  }
}

/** Steps are not counted, since chat templates leave out thinking, tools and parts of the model's own replies. */
export function countWords({ instructions, items }: ModelRequest): number {
  return Math.floor(items.reduce((sum, item) => sum + countInItem(item), countInText(instructions)));
}

const countInText = (text: string): number =>
  Math.min(text.match(WORD)?.length ?? 0, text.length / CHARACTERS_PER_WORD);

const countInItem = memoize((item: ContextItem) => (item.kind === 'step' ? 0 : countInText(itemText(item))));

/** True if the count is too low for the words sent, or has not grown with them since the turn's previous step. */
function isTooLow({ tokens, words }: Sent, before: Sent | undefined): boolean {
  if (tokens < SMALLEST_COUNT) return false;
  if (tokens < words * TOKENS_PER_WORD) return true;
  if (!before || words <= before.words) return false;
  return tokens + SLACK_TOKENS < before.tokens + (words - before.words) * TOKENS_PER_WORD;
}

/**
 * The previous step's size, if it is comparable. Dropped images and dropped thinking can lower a count legitimately.
 */
function previousRequestSize(items: readonly ContextItem[], model: string): Sent | undefined {
  const last = items.findLast(({ kind }) => kind !== 'result');
  if (last?.kind !== 'step' || last.step.origin.model !== model) return undefined;
  return items.some((item) => item.kind === 'result' && item.result.images) ? undefined : last.step.sent;
}
