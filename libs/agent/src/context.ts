// Chooses how much of the history the model is shown, and reads no further than that.
import type { Memo, PromptFile, ToolResult, Turn } from './agent.ts';
import { type Image, readImage } from './images.ts';
import { Step } from './step.ts';

export type Recalled =
  | { readonly kind: 'prompt'; readonly text: string; readonly images: readonly Image[] }
  | { readonly kind: 'step'; readonly step: Step }
  | Extract<Memo, { kind: 'result' | 'cut' }>
  /** Another agent's step. It takes up a place in the history and says nothing. */
  | { readonly kind: 'foreign' };

export interface Context {
  /** Oldest first, starting with a prompt. */
  readonly memos: readonly Recalled[];
  /** How far back into the history this goes, in memos. */
  readonly shown: number;
  /** An estimate, on the high side. */
  readonly tokens: number;
  readonly hasImages: boolean;
}

export interface Room {
  readonly tokens: number;
  readonly images: boolean;
}

const BYTES_PER_TOKEN = 3;
const TOKENS_PER_MEMO = 8;
const TOKENS_PER_IMAGE = 1600;
/** Under every provider's limit on a request, and small enough to hold in memory a few times over. */
const MAX_IMAGES = 20;
const MAX_IMAGE_CHARACTERS = 6 * 2 ** 20;
const IMAGE_LEFT_OUT = '[The image is not shown here.]';

/**
 * Starts where the last step started, for as long as that fits. Then it drops half at once, because every move of
 * the start costs a prompt cache.
 */
export function recall(turn: Pick<Turn, 'history'>, room: Room): Context {
  const admit = imageAllowance(room.images ? MAX_IMAGES : 0);
  const read: { readonly memo: Recalled; readonly tokens: number }[] = [];
  let tokens = 0;
  let depth: number | undefined;
  let canStart = false;
  for (const stored of turn.history()) {
    const memo = revive(stored, admit);
    tokens += weigh(memo);
    read.push({ memo, tokens });
    if (memo.kind === 'step') depth ??= read.length + memo.step.shown;
    canStart ||= isStart(memo);
    if (read.length === depth || (canStart && tokens > room.tokens)) break;
  }

  if (tokens > room.tokens) {
    const half = read.filter((each) => each.tokens <= room.tokens / 2);
    const starts = [
      half.findLastIndex(({ memo }) => memo.kind === 'prompt'),
      half.findLastIndex(({ memo }) => isStart(memo)),
      read.findIndex(({ memo }) => isStart(memo)),
    ];
    read.length = (starts.find((index) => index >= 0) ?? -1) + 1;
  }

  const memos = read.map(({ memo }) => memo).reverse();
  // One long turn can outgrow the context. It loses its early steps, and never the message that it is working on.
  const prompt = memos[0]?.kind === 'prompt' ? undefined : promptBehind(turn, read.length);
  if (prompt) memos.unshift(revive(prompt, admit));
  return { memos, shown: read.length, tokens: read.at(-1)?.tokens ?? 0, hasImages: memos.some(imageCount) };
}

function isStart(memo: Recalled): boolean {
  return memo.kind === 'prompt' || memo.kind === 'step';
}

function promptBehind(turn: Pick<Turn, 'history'>, depth: number): Memo | undefined {
  let passed = 0;
  for (const memo of turn.history()) if (passed++ >= depth && memo.kind === 'prompt') return memo;
  return undefined;
}

type Admit = (load: () => Image | undefined) => Image[];

/** Admits the newest images, and stops loading any once one has not fitted. */
function imageAllowance(count: number): Admit {
  let left = count;
  let characters = 0;
  return (load) => {
    const image = left > 0 ? load() : undefined;
    if (!image) return [];
    characters += image.base64.length;
    const fits = characters <= MAX_IMAGE_CHARACTERS;
    left = fits ? left - 1 : 0;
    return fits ? [image] : [];
  };
}

function revive(memo: Memo, admit: Admit): Recalled {
  switch (memo.kind) {
    case 'prompt': {
      const images = memo.files.flatMap(({ path }) => admit(() => attachedImage(path)));
      return { kind: 'prompt', text: [memo.text, ...memo.files.map(mention)].join('\n').trim(), images };
    }
    case 'step': {
      const { data: step } = Step.safeParse(memo.data);
      return step ? { kind: 'step', step } : { kind: 'foreign' };
    }
    case 'result':
      return { ...memo, result: withImages(memo.result, admit) };
    case 'cut':
      return memo;
  }
}

function mention({ path, size }: PromptFile): string {
  return `[Attached: ${path}${size === undefined ? '' : ` (${size} bytes)`}]`;
}

function attachedImage(path: string): Image | undefined {
  try {
    return readImage(path);
  } catch {
    // The model still has the path, and `read` will tell it what is wrong with the file.
    return undefined;
  }
}

function withImages(result: ToolResult, admit: Admit): ToolResult {
  if (!result.images?.length) return result;
  const images = result.images.flatMap((image) => admit(() => image));
  return images.length === result.images.length
    ? result
    : { ...result, images, text: `${result.text}\n${IMAGE_LEFT_OUT}` };
}

function weigh(memo: Recalled): number {
  const text = Math.ceil(Buffer.byteLength(textOf(memo)) / BYTES_PER_TOKEN);
  return TOKENS_PER_MEMO + text + imageCount(memo) * TOKENS_PER_IMAGE;
}

function textOf(memo: Recalled): string {
  if (memo.kind === 'step') return JSON.stringify(memo.step.content);
  if (memo.kind === 'result') return memo.result.text;
  return memo.kind === 'foreign' ? '' : memo.text;
}

function imageCount(memo: Recalled): number {
  if (memo.kind === 'result') return memo.result.images?.length ?? 0;
  return memo.kind === 'prompt' ? memo.images.length : 0;
}
