// Reads the history as the model is to see it: back to the last summary, which stands for all before it.
import type { HistoryItem, PromptFile, Turn } from '../agent.ts';
import type { Image } from '../images/image.ts';
import { CALL_PREFIX, Step, Summary } from '../step.ts';

export type Recalled =
  | (Extract<HistoryItem, { kind: 'prompt' }> & { readonly images?: readonly Image[] })
  | { readonly kind: 'step'; readonly step: Step }
  | { readonly kind: 'summary'; readonly text: string }
  | Extract<HistoryItem, { kind: 'result' | 'cut' | 'aside' }>;

export interface Placed {
  readonly memo: Recalled;
  /** How many stored memos there are from the newest to this one. Undefined for what comes out of a summary. */
  readonly depth?: number;
  /** A summary has been made since. */
  readonly kept: boolean;
}

const BYTES_PER_TOKEN = 3;
const TOKENS_PER_MEMO = 8;
const TOKENS_PER_IMAGE = 1600;

/** Newest first, and read from the store only as far as it is iterated. */
export function* remembered(turn: Pick<Turn, 'history'>): Generator<Placed> {
  let summary: Summary | undefined;
  let end = Number.POSITIVE_INFINITY;
  let depth = 0;
  for (const stored of turn.history()) {
    depth++;
    const memo = revive(stored);
    if (memo) {
      yield { memo, depth, kept: summary !== undefined };
    } else if (!summary && stored.kind === 'step') {
      summary = Summary.safeParse(stored.data).data;
      if (summary) end = depth + summary.kept;
    }
    if (depth === end) break;
  }
  if (summary?.prompt) yield { memo: { kind: 'prompt', text: summary.prompt, files: [] }, kept: true };
  if (summary) yield { memo: { kind: 'summary', text: summary.summary }, kept: true };
}

/** Undefined for a summary, and for the steps and results of tasks and of other agents. */
function revive(memo: HistoryItem): Recalled | undefined {
  if (memo.kind === 'result') return memo.call.startsWith(CALL_PREFIX) ? memo : undefined;
  if (memo.kind !== 'step') return memo;
  const { data: step } = Step.safeParse(memo.data);
  return step && { kind: 'step', step };
}

export function textOf(memo: Recalled): string {
  switch (memo.kind) {
    case 'prompt':
      return [memo.text, ...memo.files.map(mention)].filter(Boolean).join('\n').trimEnd();
    case 'step':
      return memo.step.content.flatMap(blockText).join('\n');
    case 'result':
      return memo.result.text;
    default:
      return memo.text;
  }
}

function mention({ path, size }: PromptFile): string {
  return `[Attached: ${path}${size === undefined ? '' : ` (${size} bytes)`}]`;
}

function blockText(block: Step['content'][number]): string[] {
  if (block.type === 'thinking') return [];
  return [block.type === 'text' ? block.text : `[Calls ${block.name} ${JSON.stringify(block.arguments)}]`];
}

export function imagesOf(memo: Recalled): readonly Image[] {
  if (memo.kind === 'result') return memo.result.images ?? [];
  return (memo.kind === 'prompt' && memo.images) || [];
}

/** An estimate in tokens, on the high side. */
export function weigh(memo: Recalled): number {
  return TOKENS_PER_MEMO + tokensIn(textOf(memo)) + imagesOf(memo).length * TOKENS_PER_IMAGE;
}

export function tokensIn(text: string): number {
  return Math.ceil(Buffer.byteLength(text) / BYTES_PER_TOKEN);
}

/** Keeps both ends of a text that weighs more than `tokens`. */
export function shorten(text: string, tokens: number): string {
  const weight = tokensIn(text);
  if (weight <= tokens) return text;
  const end = Math.ceil((text.length * tokens) / weight / 2);
  const gap = `\n[${text.length - 2 * end} characters are left out here.]\n`;
  return (text.slice(0, end) + gap + text.slice(-end)).toWellFormed();
}
