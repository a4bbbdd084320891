// Builds the context that is sent to the model, and reports when it is full enough to compact.

import type { ToolResult, Turn } from '../agent.ts';
import { loadAttachedImage } from '../images/attached.ts';
import type { Image } from '../images/image.ts';
import type { Context, ContextBudget } from './budget.ts';
import { type ContextItem, estimateItemTokens, type HistoryEntry, itemImages, readHistory } from './history.ts';
import { shortenResults } from './shorten-results.ts';

type HistorySource = Pick<Turn, 'history' | 'folder' | 'signal'>;

/** The rest of the context is reserved for the reply. */
const FULL_SHARE = 0.8;
/** Past this the estimate overrides the provider's count, since a server that truncates counts only what it kept. */
const OVERFULL_SHARE = 1.5;
/** Below every provider's request limit, and small enough to hold a few copies in memory. */
const MAX_IMAGES = 20;
const MAX_IMAGE_CHARACTERS = 6 * 2 ** 20;
const IMAGE_LEFT_OUT = '[The image is not shown here.]';

export async function buildContext(turn: HistorySource, budget: ContextBudget): Promise<Context> {
  const allowance = new ImageAllowance(budget.images ? MAX_IMAGES : 0);
  const entries: HistoryEntry[] = [];
  let estimate = 0;
  let counted: number | undefined;
  for (const each of shortenResults(readHistory(turn), budget)) {
    let { item } = each;
    if (item.kind === 'result' && item.result.images) item = { ...item, result: limitImages(item.result, allowance) };
    if (item.kind === 'prompt' && item.files.length > 0) item = await attachImages(item, turn, allowance);
    if (item.kind === 'step' && item.step.tokens && !each.kept) counted ??= estimate + item.step.tokens;
    entries.push({ ...each, item });
    estimate += estimateItemTokens(item);
    if (estimate > budget.limit * OVERFULL_SHARE) counted = estimate;
    if (estimate > budget.limit * OVERFULL_SHARE && item.kind !== 'result') break;
  }
  const tokens = counted ?? budget.fixed + estimate;
  const hasImages = entries.some(({ item }) => itemImages(item).length > 0);
  return { entries, tokens, estimate: estimate, isFull: tokens > budget.limit * FULL_SHARE, hasImages };
}

function limitImages(result: ToolResult, allowance: ImageAllowance): ToolResult {
  const { text } = result;
  const images = result.images?.filter((image) => allowance.admit(image));
  return { ...result, images, text: images?.length === result.images?.length ? text : `${text}\n${IMAGE_LEFT_OUT}` };
}

async function attachImages(
  prompt: Extract<ContextItem, { kind: 'prompt' }>,
  turn: HistorySource,
  allowance: ImageAllowance,
): Promise<ContextItem> {
  const images: Image[] = [];
  for (const { path } of prompt.files) {
    const image = allowance.isOpen && (await loadAttachedImage(path, turn));
    if (image && allowance.admit(image)) images.push(image);
  }
  return { ...prompt, images };
}

/** Admits images, newest first, until one does not fit. */
class ImageAllowance {
  #left: number;
  #characters = 0;

  constructor(count: number) {
    this.#left = count;
  }

  get isOpen(): boolean {
    return this.#left > 0 && this.#characters <= MAX_IMAGE_CHARACTERS;
  }

  admit(image: Image): boolean {
    this.#characters += image.base64.length;
    const fits = this.isOpen;
    this.#left--;
    return fits;
  }
}
