// Reads the history as the model sees it: back to the last summary, which replaces everything before it.
import { estimateTokens } from '@belay/setup';
import type { HistoryItem, PromptFile, Turn } from '../agent.ts';
import type { Image } from '../images/image.ts';
import { CALL_PREFIX, Step, Summary } from '../step.ts';
import { memoize } from './memoize.ts';

export type ContextItem =
  | (Extract<HistoryItem, { kind: 'prompt' }> & { readonly images?: readonly Image[] })
  | { readonly kind: 'step'; readonly step: Step }
  | { readonly kind: 'summary'; readonly text: string }
  | Extract<HistoryItem, { kind: 'result' | 'cut' | 'aside' }>;

export interface HistoryEntry {
  readonly item: ContextItem;
  /** The item's position in the stored history, counting from 1 at the newest. Undefined if it comes from a summary. */
  readonly depth?: number;
  /** The item is older than the last summary, and was kept verbatim. */
  readonly kept: boolean;
}

export { estimateTokens };

const TOKENS_PER_ITEM = 8;
const TOKENS_PER_IMAGE = 1600;

/** Yields the newest first, and reads from the store only as far as it is iterated. */
export function* readHistory(turn: Pick<Turn, 'history'>): Generator<HistoryEntry> {
  let summary: Summary | undefined;
  let end = Number.POSITIVE_INFINITY;
  let depth = 0;
  let expansion: string | undefined;
  for (const stored of turn.history()) {
    depth++;
    const item = parseItem(stored);
    if (item?.kind === 'aside' && item.replacesPrompt) {
      expansion = item.text;
    } else if (item?.kind === 'prompt' && expansion) {
      yield { item: { ...item, text: expansion }, depth, kept: summary !== undefined };
      expansion = undefined;
    } else if (item) {
      yield { item, depth, kept: summary !== undefined };
    } else if (!summary && stored.kind === 'step') {
      summary = Summary.safeParse(stored.data).data;
      if (summary) end = depth + summary.kept;
    }
    if (depth === end) break;
  }
  if (summary?.prompt) yield { item: { kind: 'prompt', text: summary.prompt, files: [] }, kept: true };
  if (summary)
    yield { item: { kind: 'summary', text: [summary.summary, summary.plan].filter(Boolean).join('\n\n') }, kept: true };
}

/** Undefined for a summary, and for the steps and results of tasks and outside agents. */
function parseItem(item: HistoryItem): ContextItem | undefined {
  if (item.kind === 'result') return item.call.startsWith(CALL_PREFIX) ? item : undefined;
  if (item.kind !== 'step') return item;
  return parseStep(item);
}

const parseStep = memoize(({ data }: Extract<HistoryItem, { kind: 'step' }>): ContextItem | undefined => {
  const { data: step } = Step.safeParse(data);
  return step && { kind: 'step', step };
});

export function itemText(item: ContextItem): string {
  switch (item.kind) {
    case 'prompt':
      return [item.text, ...item.files.map(describeAttachment)].filter(Boolean).join('\n').trimEnd();
    case 'step':
      return item.step.content.flatMap(blockText).join('\n');
    case 'result':
      return item.result.text;
    default:
      return item.text;
  }
}

function describeAttachment({ path, size }: PromptFile): string {
  return `[Attached: ${path}${size === undefined ? '' : ` (${size} bytes)`}]`;
}

function blockText(block: Step['content'][number]): string[] {
  if (block.type === 'thinking') return [];
  return [block.type === 'text' ? block.text : `[Calls ${block.name} ${JSON.stringify(block.arguments)}]`];
}

export function itemImages(item: ContextItem): readonly Image[] {
  if (item.kind === 'result') return item.result.images ?? [];
  return (item.kind === 'prompt' && item.images) || [];
}

/** Errs on the high side. */
export const estimateItemTokens: (item: ContextItem) => number = memoize(
  (item) => TOKENS_PER_ITEM + estimateTokens(itemText(item)) + itemImages(item).length * TOKENS_PER_IMAGE,
);

/** Cuts the middle out of a text that is longer than `tokens`. */
export function shorten(text: string, tokens: number): string {
  const weight = estimateTokens(text);
  if (weight <= tokens) return text;
  const end = Math.ceil((text.length * tokens) / weight / 2);
  const gap = `\n[${text.length - 2 * end} characters are left out here to fit the context: ask for a smaller part to see them.]\n`;
  return (text.slice(0, end) + gap + text.slice(-end)).toWellFormed();
}
