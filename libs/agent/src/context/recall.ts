// Gathers what the model is shown, and says when it is time to compact.
import type { ToolResult, Turn } from '../agent.ts';
import { attachedImage } from '../images/attached.ts';
import type { Image } from '../images/image.ts';
import { imagesOf, type Placed, type Recalled, remembered, weigh } from './history.ts';
import { withResultsShortened } from './results.ts';

export interface Room {
  /** The model's context, and how much of it the instructions and the tools take, in tokens. */
  readonly limit: number;
  readonly fixed: number;
  readonly images: boolean;
  /** The most that one step's results may take, once the server has found a request too long. */
  readonly results?: number;
}

export interface Context {
  /** Newest first. When `isFull`, it may stop short of the start. */
  readonly placed: readonly Placed[];
  /** The provider's last count with an estimate of what came since, or else all an estimate. */
  readonly tokens: number;
  /** The estimate for `placed` alone. */
  readonly weight: number;
  readonly isFull: boolean;
  readonly hasImages: boolean;
}

type Source = Pick<Turn, 'history' | 'folder' | 'signal'>;

/** The rest is for the reply. */
const FULL_SHARE = 0.8;
/** An estimate this far over beats the provider's count: a server that cuts a request short counts what it kept. */
const OVERFULL_SHARE = 1.5;
/** Under every provider's limit on a request, and small enough to hold in memory a few times over. */
const MAX_IMAGES = 20;
const MAX_IMAGE_CHARACTERS = 6 * 2 ** 20;
const IMAGE_LEFT_OUT = '[The image is not shown here.]';

export async function recall(turn: Source, room: Room): Promise<Context> {
  const allowance = new ImageAllowance(room.images ? MAX_IMAGES : 0);
  const placed: Placed[] = [];
  let estimate = 0;
  let counted: number | undefined;
  for (const each of withResultsShortened(remembered(turn), room)) {
    let { memo } = each;
    if (memo.kind === 'result') memo = { ...memo, result: fitted(memo.result, allowance) };
    if (memo.kind === 'prompt' && memo.files.length > 0) memo = await illustrated(memo, turn, allowance);
    if (memo.kind === 'step' && memo.step.tokens && !each.kept) counted ??= estimate + memo.step.tokens;
    placed.push({ ...each, memo });
    estimate += weigh(memo);
    if (estimate > room.limit * OVERFULL_SHARE) counted = estimate;
    if (estimate > room.limit * OVERFULL_SHARE && memo.kind !== 'result') break;
  }
  const tokens = counted ?? room.fixed + estimate;
  const hasImages = placed.some(({ memo }) => imagesOf(memo).length > 0);
  return { placed, tokens, weight: estimate, isFull: tokens > room.limit * FULL_SHARE, hasImages };
}

function fitted(result: ToolResult, allowance: ImageAllowance): ToolResult {
  const { text } = result;
  const images = result.images?.filter((image) => allowance.admit(image));
  return { ...result, images, text: images?.length === result.images?.length ? text : `${text}\n${IMAGE_LEFT_OUT}` };
}

async function illustrated(
  prompt: Extract<Recalled, { kind: 'prompt' }>,
  turn: Source,
  allowance: ImageAllowance,
): Promise<Recalled> {
  const images: Image[] = [];
  for (const { path } of prompt.files) {
    const image = allowance.isOpen && (await attachedImage(path, turn));
    if (image && allowance.admit(image)) images.push(image);
  }
  return { ...prompt, images };
}

/** Admits the newest images, and no more once one has not fitted. */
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
