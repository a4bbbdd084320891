// Writes out the older part of a conversation for the model to summarise, at a bounded length however long it is.
import { setImmediate as nextTurn } from 'node:timers/promises';
import type { Turn } from '../agent.ts';
import { type Recalled, remembered, shorten, textOf, tokensIn } from './history.ts';

export interface Digest {
  /** The summary that the history already starts with. */
  readonly summary: string | undefined;
  /** Oldest first. Each fits in one request. */
  readonly parts: readonly string[];
}

/** The newest is written in full. Of all that is older there is one more part, of the person's words alone. */
const FULL_PARTS = 3;
const RESULT_TOKENS = 700;
const OLD_PROMPT_TOKENS = 100;
/** More than the largest context holds, so an earlier summary is always found. */
const MAX_MEMOS = 20_000;
const MEMOS_AT_A_TIME = 200;
const OLDER_LEFT_OUT = '[The start of the conversation is left out.]';
const REPLIES_LEFT_OUT = "[Up to here, only the person's messages are given.]";

const SPEAKERS: Readonly<Record<Recalled['kind'], string>> = {
  prompt: 'Person',
  step: 'Agent',
  cut: 'Agent, cut off',
  result: 'Result',
  aside: 'belay',
  summary: 'Summary',
};

/** Of all but the newest `kept` stored memos. */
export async function digestOf(turn: Turn, kept: number, partTokens: number): Promise<Digest> {
  const lines: string[] = [];
  let summary: string | undefined;
  let reach: 'all' | 'prompts' | 'none' = 'all';
  let tokens = 0;
  let read = 0;
  for (const { memo, depth = Number.POSITIVE_INFINITY } of remembered(turn)) {
    if (++read % MEMOS_AT_A_TIME === 0) await nextTurn();
    if (read > MAX_MEMOS || turn.signal.aborted) break;
    if (memo.kind === 'summary') {
      summary = shorten(memo.text, partTokens / 2);
      break;
    }
    if (depth <= kept || reach === 'none' || (reach === 'prompts' && memo.kind !== 'prompt')) continue;

    const usual = memo.kind === 'result' ? RESULT_TOKENS : partTokens;
    const longest = Math.min(reach === 'all' ? usual : OLD_PROMPT_TOKENS, partTokens / 2);
    const line = `${SPEAKERS[memo.kind]}: ${shorten(textOf(memo), longest)}`;
    lines.push(line);
    tokens += tokensIn(line);
    if (tokens < partTokens * (reach === 'all' ? FULL_PARTS : FULL_PARTS + 1)) continue;
    lines.push(reach === 'all' ? REPLIES_LEFT_OUT : OLDER_LEFT_OUT);
    reach = reach === 'all' ? 'prompts' : 'none';
  }
  return { summary, parts: inParts(lines.reverse(), partTokens) };
}

function inParts(lines: readonly string[], partTokens: number): string[] {
  const parts: string[][] = [];
  let room = 0;
  for (const line of lines) {
    const tokens = tokensIn(line);
    if (tokens > room) {
      parts.push([]);
      room = partTokens;
    }
    parts.at(-1)?.push(line);
    room -= tokens;
  }
  return parts.map((part) => part.join('\n\n'));
}
