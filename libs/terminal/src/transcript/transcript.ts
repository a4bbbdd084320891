// Turns the view's blocks into rows, in order and once each. A block is forgotten as soon as it has been written.
import { type Block, type Grammars, languageOf, type ReplyBlock, type View } from '@belay/client';
import { MarkdownStream } from '../markdown/stream.ts';
import { BLANK, dim, type Row } from '../rows/row.ts';
import { wrapProse } from '../rows/wrap.ts';
import { drawBlock } from './blocks.ts';
import type { PathLinker } from './path-linker.ts';
import { PrintedBlocks } from './printed-blocks.ts';

interface Entry {
  block: Block;
  /** The block and width from which `live` was drawn. */
  drawn?: { readonly block: Block; readonly width: number };
  markdown?: MarkdownStream;
  /** Rows that will not change, and wait only for the blocks before this one. */
  finished: Row[];
  live: Row[];
  complete: boolean;
  /** Whether some of its rows have been written to the scrollback. */
  begun: boolean;
}

/** Decides a block's spacing: one-line calls are drawn together, and other blocks have a blank row between them. */
type Shape = 'one-line call' | 'other';

export class Transcript {
  readonly grammars: Grammars;
  readonly #seen: (block: Block) => void;
  readonly #linker: PathLinker;
  readonly #printed: PrintedBlocks;
  /** Until the first new block, a window that has followed a move skips what the window before it wrote. */
  #isSkipping = true;
  #entries: Entry[] = [];
  #blocks: readonly Block[] | undefined;
  #epoch: number | undefined;
  #newest = Number.NEGATIVE_INFINITY;
  #olderHint = '';
  #written: 'nothing' | 'an earlier epoch' | Shape = 'nothing';

  constructor(
    grammars: Grammars,
    seen: (block: Block) => void,
    linker: PathLinker,
    printed: PrintedBlocks = new PrintedBlocks(),
  ) {
    this.#printed = printed;
    this.#linker = linker;
    this.grammars = grammars;
    this.#seen = seen;
  }

  /** Call with every view, drawn or not, because a block can settle and drop off the front between two frames. */
  follow({ blocks, epoch, older, guest }: View): void {
    if (epoch !== this.#epoch) this.restart();
    this.#epoch = epoch;
    if (this.#entries.length === 0) this.#olderHint = older ? `↑ ${guest ? 'o' : '/older'} shows earlier messages` : '';
    if (blocks === this.#blocks) return;
    this.#blocks = blocks;
    for (const entry of this.#entries) {
      if (entry.block.settled) continue;
      entry.block = blocks.findLast(({ id }) => id === entry.block.id) ?? { ...entry.block, settled: true };
    }
    for (const block of blocks.slice(blocks.findLastIndex(({ id }) => id <= this.#newest) + 1)) {
      this.#newest = block.id;
      this.#seen(block);
      if (this.#isSkipping && this.#printed.has(block)) continue;
      if (this.#isSkipping && !this.#printed.isEmpty) this.#olderHint = '';
      this.#isSkipping = false;
      this.#entries.push({ block, finished: [], live: [], complete: false, begun: false });
    }
  }

  /** Makes the next view's blocks be drawn again, under a horizontal rule. Earlier output stays in the scrollback. */
  restart(): void {
    this.#linker.clearCache();
    if (!this.#isSkipping) this.#printed.clear();
    this.#entries = [];
    this.#blocks = undefined;
    this.#newest = Number.NEGATIVE_INFINITY;
    if (this.#written !== 'nothing') this.#written = 'an earlier epoch';
  }

  /** The rows that have finished since the last call, and at least the last `height` of those that may change. */
  draw(width: number, height: number): { finished: Row[]; live: Row[] } {
    const finished: Row[][] = [];
    const live: Row[][] = [];
    if (this.#written === 'an earlier epoch') {
      finished.push([BLANK, [dim('─'.repeat(width))]]);
      this.#written = 'nothing';
    }
    if (this.#written === 'nothing' && this.#entries.length > 0) {
      if (this.#olderHint) finished.push([BLANK, ...wrapProse(this.#olderHint, width, [], 'dim')]);
      this.#written = 'other';
    }
    let above = this.#written;
    let done = 0;
    for (const [index, entry] of this.#entries.entries()) {
      this.#update(entry, width);
      const count = entry.finished.length + entry.live.length;
      const shape = entry.block.kind === 'call' && count === 1 ? 'one-line call' : 'other';
      const together = entry.block.kind === 'end' || (shape === 'one-line call' && above === shape);
      let gap = entry.begun || together || count === 0 ? [] : [BLANK];
      if (count > 0) above = shape;
      if (index === done && entry.finished.length > 0) {
        finished.push(gap, entry.finished);
        gap = [];
        entry.finished = [];
        entry.begun = true;
        this.#written = shape;
      }
      if (index === done && entry.complete) done++;
      else live.push(gap, entry.finished.slice(-height), entry.live);
    }
    for (const { block } of this.#entries.splice(0, done)) this.#printed.add(block);
    if (done > 0) this.#linker.clearCache();
    const { ready, waiting } = this.#linker.process(finished.flat(), height);
    return { finished: ready, live: [...waiting, ...live.flat()] };
  }

  #update(entry: Entry, width: number): void {
    const { block, drawn } = entry;
    // A settled reply that is not complete is waiting for a grammar.
    const waiting = block.kind === 'reply' && (block.settled || entry.markdown?.loading !== false);
    // Finished rows cannot be coloured later, so an edit stays live until its grammar has loaded.
    const diffPath = block.kind === 'call' && block.diff ? block.subject.text : '';
    const isFinal = block.settled && !this.grammars.get(languageOf(diffPath)).loading;
    if (entry.complete || (drawn?.block === block && drawn.width === width && !waiting && !isFinal)) return;
    entry.drawn = { block, width };
    if (block.kind === 'reply' && !block.thought) this.#stream(entry, block, width);
    else {
      const rows = drawBlock(block, width, this.grammars);
      entry.complete = isFinal;
      entry.finished = isFinal ? rows : [];
      entry.live = isFinal ? [] : rows;
    }
  }

  #stream(entry: Entry, { text, settled, cut }: ReplyBlock, width: number): void {
    entry.markdown ??= new MarkdownStream(this.grammars);
    const { finished, live } = entry.markdown.advance(text, settled, width);
    entry.finished = entry.finished.concat(finished);
    entry.live = live;
    entry.complete = settled && !entry.markdown.loading;
    if (entry.complete && cut) entry.finished.push(...wrapProse('… the reply was cut here', width, [], 'dim'));
  }
}
