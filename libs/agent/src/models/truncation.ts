// Tells from a server's own count of tokens that it has dropped part of a request, as some do without an error.
import { type Recalled, textOf, weigh } from '../context/history.ts';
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
/** Numbers and code can take more tokens than they are estimated to. */
const ESTIMATE_MARGIN = 1.5;
const WORD = /[A-Za-z]+|\d+/g;

/** What one server's counts have shown since the engine started. */
export class TruncationCheck {
  /** The most that it was seen to read when it last dropped something. */
  context: number | undefined;
  #suspect: Sent | undefined;
  #countsAll = true;

  /** A count shows only a large loss, so a server that is known to drop things is sent nothing that may not fit. */
  mayNotFit({ memos }: ModelRequest, model: string): boolean {
    const before = comparableIn(memos, model);
    if (!this.context || !before) return false;
    const added = memos.slice(memos.findLastIndex(({ kind }) => kind === 'step'));
    return added.reduce((sum, memo) => sum + weigh(memo) * ESTIMATE_MARGIN, before.tokens) > this.context;
  }

  /**
   * A count is also low where a server leaves out what it had cached. So a `suspect` request is sent again, and was
   * `truncated` only if the count is then the same.
   */
  judge(sent: Sent, request: ModelRequest, model: string): 'whole' | 'suspect' | 'truncated' {
    const suspect = this.#suspect?.words === sent.words ? this.#suspect : undefined;
    if (suspect) this.#suspect = undefined;
    if (suspect && suspect.tokens !== sent.tokens) this.#countsAll = false;
    const before = comparableIn(request.memos, model);
    if (!this.#countsAll || !isTooLow(sent, before)) return 'whole';
    if (!suspect && !this.context) {
      this.#suspect = sent;
      return 'suspect';
    }
    this.context = Math.max(SMALLEST_CONTEXT, sent.tokens, before?.tokens ?? 0);
    return 'truncated';
  }
}

/** Templates leave out thinking, tools and parts of the model's own replies, so those do not count. */
export function wordsIn({ instructions, memos }: ModelRequest): number {
  const texts = [instructions, ...memos.filter(({ kind }) => kind !== 'step').map(textOf)];
  const counts = texts.map((text) => Math.min(text.match(WORD)?.length ?? 0, text.length / CHARACTERS_PER_WORD));
  return Math.floor(counts.reduce((sum, count) => sum + count, 0));
}

/** The count is too low for the words that were sent, or has not grown with them since the turn's last step. */
function isTooLow({ tokens, words }: Sent, before: Sent | undefined): boolean {
  if (tokens < SMALLEST_COUNT) return false;
  if (tokens < words * TOKENS_PER_WORD) return true;
  if (!before || words <= before.words) return false;
  return tokens + SLACK_TOKENS < before.tokens + (words - before.words) * TOKENS_PER_WORD;
}

/** Old images leave the request, and templates drop the thinking of earlier turns, so a count may rightly fall. */
function comparableIn(memos: readonly Recalled[], model: string): Sent | undefined {
  const last = memos.findLast(({ kind }) => kind !== 'result');
  if (last?.kind !== 'step' || last.step.origin.model !== model) return undefined;
  return memos.some((memo) => memo.kind === 'result' && memo.result.images) ? undefined : last.step.sent;
}
