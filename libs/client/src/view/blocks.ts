// Groups transcript entries into the blocks that a surface draws: a reply with its continuations, a call with its
// result.
import { type Clip, type Entry, isRewindPoint, PLAN_LIST_TOOL, tail } from '@belay/conversation';
import { BLOCK_OVERHEAD_CHARS } from '../session/first-shown-entry.ts';
import { toGuestBlock } from '../sharing/guest-view.ts';
import type { Block, CallBlock, NoticeBlock } from './view.ts';

/** This is more than a window can receive at once, so no block is dropped before it has been drawn. */
const KEPT_WEIGHT = 400_000;
const OUTPUT_LENGTH = 8 * 1024;
/** The duration of a task is shown only if it took at least this long. */
const BRIEF_MS = 1_000;

interface ClipExpander {
  expand(clip: Clip): Promise<string>;
  changed(): void;
}

export class Blocks {
  older = false;
  readonly #isOwn: (device: string) => boolean;
  readonly #expander: ClipExpander | undefined;
  /** In a guest's window, each block as it is shown. A block that has not changed must keep its identity. */
  readonly #guestBlocks: WeakMap<Block, Block> | undefined;
  #blocks: Block[] = [];
  #published: readonly Block[] | undefined;
  #last: { readonly id: number; readonly length: number } | undefined;
  #weight = 0;
  #kept = KEPT_WEIGHT;
  /** The running turn's task, if it has one. */
  #task: string | undefined;

  /** With an `expander`, the block of a `!command` settles only once its full output has been fetched. */
  constructor(isOwn: (device: string) => boolean, isGuest = false, expander?: ClipExpander) {
    this.#guestBlocks = isGuest ? new WeakMap() : undefined;
    this.#expander = expander;
    this.#isOwn = isOwn;
  }

  get all(): readonly Block[] {
    this.#published ??= this.#blocks.map((block) => this.#toShown(block));
    return this.#published;
  }

  get weight(): number {
    return this.#weight;
  }

  reset(entries: readonly Entry[], older: boolean): void {
    this.#blocks = [];
    this.#published = this.#last = this.#task = undefined;
    this.#weight = 0;
    this.#kept = Number.POSITIVE_INFINITY;
    for (const entry of entries) this.add(entry);
    this.#kept = this.#weight + KEPT_WEIGHT;
    this.older = older;
  }

  add(entry: Entry): void {
    const text = 'text' in entry ? entry.text : '';
    const seen = this.#last?.id === entry.id ? this.#last.length : undefined;
    this.#last = { id: entry.id, length: text.length };
    if (seen === text.length) return;
    const open = this.#blocks.at(-1);
    if (open?.kind === 'reply' && !open.settled) {
      const continues = entry.kind === 'reply' && (entry.continues ?? entry.id) === open.id;
      const change = continues ? { text: open.text + text.slice(seen) } : { settled: true, cut: entry.kind === 'cut' };
      this.#replace(open, { ...open, ...change });
      if (continues) return;
    }
    this.#applyEntry(entry, text.slice(seen));
  }

  #toShown(block: Block): Block {
    if (!this.#guestBlocks) return block;
    const shown = this.#guestBlocks.get(block) ?? toGuestBlock(block);
    this.#guestBlocks.set(block, shown);
    return shown;
  }

  #applyEntry(entry: Entry, text: string): void {
    if (entry.kind === 'message' && entry.turn === undefined) this.#task = entry.task?.name;
    const block = startBlock(entry, text, this.#task, this.#isOwn);
    if (block) this.#push(block);
    if (!('call' in entry)) return;
    const call = this.#blocks.findLast(({ id }) => id === entry.call);
    if (call?.kind !== 'call' || call.settled) return;
    const next = updateCall(call, entry, text);
    const expander = next.unfolded && next.output.whole ? this.#expander : undefined;
    const shown = expander ? { ...call } : next;
    this.#replace(call, shown);
    void expander?.expand(next.output).then((whole) => {
      if (!this.#blocks.includes(shown)) return;
      this.#replace(shown, whole === next.output.text ? next : { ...next, output: { text: whole } });
      expander.changed();
    });
  }

  #replace(old: Block, block: Block): void {
    this.#blocks[this.#blocks.lastIndexOf(old)] = block;
    this.#weight += weightOf(block) - weightOf(old);
    this.#published = undefined;
  }

  #push(block: Block): void {
    this.#blocks.push(block);
    this.#weight += weightOf(block);
    this.#published = undefined;
    for (
      let first = this.#blocks[0];
      first?.settled && this.#weight - weightOf(first) > this.#kept;
      first = this.#blocks[0]
    ) {
      this.#blocks.shift();
      this.#weight -= weightOf(first);
      this.older = true;
    }
  }
}

/** The block that this entry begins, if it begins one. */
function startBlock(
  entry: Entry,
  text: string,
  task: string | undefined,
  isOwn: (device: string) => boolean,
): Block | undefined {
  const { id } = entry;
  const notice = (tone: NoticeBlock['tone'], text: string, took?: number): NoticeBlock => ({
    id,
    kind: 'notice',
    settled: true,
    tone,
    text,
    took,
  });
  switch (entry.kind) {
    case 'message': {
      const { message, body, device, files = [] } = entry;
      const from = isOwn(device.id) ? undefined : device.name;
      return {
        id,
        kind: 'message',
        settled: true,
        message,
        text: body,
        from,
        files,
        isRewindable: isRewindPoint(entry),
      };
    }
    case 'reply':
      return { id: entry.continues ?? id, kind: 'reply', settled: false, text, thought: !!entry.thought, cut: false };
    case 'call': {
      const { tool, subject, diff, subAgent } = entry;
      // The plan itself is shown instead.
      if (tool === PLAN_LIST_TOOL) return undefined;
      const unfolded = task === 'shell' || undefined;
      return {
        id,
        kind: 'call',
        settled: false,
        tool,
        subject,
        diff,
        status: 'running',
        output: { text: '' },
        unfolded,
        subAgent,
      };
    }
    case 'plan':
      return { id, kind: 'plan', settled: true, steps: entry.steps };
    case 'notice':
      return notice(entry.tone, entry.sentence);
    case 'end': {
      const took = task && (entry.took ?? 0) < BRIEF_MS ? undefined : entry.took;
      const changes = entry.changes && { ...entry.changes, turn: entry.turn };
      if (entry.outcome === 'failed')
        return { ...notice('error', entry.sentence ?? 'The turn failed.', took), changes };
      if (entry.outcome === 'stopped') return { ...notice('info', 'Stopped.', took), changes };
      return took === undefined && !changes ? undefined : { id, kind: 'end', settled: true, took, changes };
    }
    default:
      return undefined;
  }
}

function updateCall(
  call: CallBlock,
  entry: Entry<'question' | 'answer' | 'output' | 'result'>,
  text: string,
): CallBlock {
  switch (entry.kind) {
    case 'question':
      return { ...call, status: 'waiting' };
    case 'answer':
      return { ...call, status: 'running' };
    case 'output':
      if (call.subAgent) return { ...call, output: { text } };
      return { ...call, output: { text: tail(call.output.text + text, OUTPUT_LENGTH) } };
    case 'result':
      return {
        ...call,
        subAgent: entry.status === 'denied' ? undefined : call.subAgent,
        settled: true,
        status: entry.status,
        summary: entry.summary,
        output: entry.output,
      };
  }
}

function weightOf(block: Block): number {
  if (block.kind === 'message') return BLOCK_OVERHEAD_CHARS + block.text.text.length;
  if (block.kind === 'call' && block.unfolded) return BLOCK_OVERHEAD_CHARS + block.output.text.length;
  return BLOCK_OVERHEAD_CHARS + (block.kind === 'reply' ? block.text.length : 0);
}
