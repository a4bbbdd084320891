// Renders the older history as text for the model to summarise. The text is bounded, however long the history is.
import { setImmediate as nextTurn } from 'node:timers/promises';
import type { Turn } from '../agent.ts';
import { type ContextItem, estimateTokens, itemText, readHistory, shorten } from './history.ts';

export interface SummaryInput {
  /** The previous summary, if the history starts with one. */
  readonly summary: string | undefined;
  /** Oldest first. Each fits in one request. */
  readonly parts: readonly string[];
}

/** The newest parts are rendered in full. One more part holds only the user's messages from before them. */
const FULL_PARTS = 3;
const RESULT_TOKENS = 700;
const OLD_PROMPT_TOKENS = 100;
/** More items than the largest context holds, so the previous summary is always found. */
const MAX_ITEMS = 20_000;
const ITEMS_PER_TICK = 200;
const OLDER_LEFT_OUT = '[The start of the conversation is left out.]';
const REPLIES_LEFT_OUT = "[Up to here, only the person's messages are given.]";

const SPEAKERS: Readonly<Record<ContextItem['kind'], string>> = {
  prompt: 'Person',
  step: 'Agent',
  cut: 'Agent, cut off',
  result: 'Result',
  aside: 'belay',
  summary: 'Summary',
};

/** Covers everything but the newest `kept` stored items. */
export async function renderForSummary(turn: Turn, kept: number, partTokens: number): Promise<SummaryInput> {
  const lines: string[] = [];
  let summary: string | undefined;
  let reach: 'all' | 'prompts' | 'none' = 'all';
  let tokens = 0;
  let read = 0;
  for (const { item, depth = Number.POSITIVE_INFINITY } of readHistory(turn)) {
    if (++read % ITEMS_PER_TICK === 0) await nextTurn();
    if (read > MAX_ITEMS || turn.signal.aborted) break;
    if (item.kind === 'summary') {
      summary = shorten(item.text, partTokens / 2);
      break;
    }
    if (depth <= kept || reach === 'none' || (reach === 'prompts' && item.kind !== 'prompt')) continue;

    const usual = item.kind === 'result' ? RESULT_TOKENS : partTokens;
    const longest = Math.min(reach === 'all' ? usual : OLD_PROMPT_TOKENS, partTokens / 2);
    const line = `${SPEAKERS[item.kind]}: ${shorten(itemText(item), longest)}`;
    lines.push(line);
    tokens += estimateTokens(line);
    if (tokens < partTokens * (reach === 'all' ? FULL_PARTS : FULL_PARTS + 1)) continue;
    lines.push(reach === 'all' ? REPLIES_LEFT_OUT : OLDER_LEFT_OUT);
    reach = reach === 'all' ? 'prompts' : 'none';
  }
  return { summary, parts: splitIntoParts(lines.reverse(), partTokens) };
}

function splitIntoParts(lines: readonly string[], partTokens: number): string[] {
  const parts: string[][] = [];
  let room = 0;
  for (const line of lines) {
    const tokens = estimateTokens(line);
    if (tokens > room) {
      parts.push([]);
      room = partTokens;
    }
    parts.at(-1)?.push(line);
    room -= tokens;
  }
  return parts.map((part) => part.join('\n\n'));
}
