// A bounded range of blocks that slides over a conversation of any length, for a surface that scrolls by itself.
import { type Entry, type Page, readPage } from '@belay/conversation';
import { type Place, refusals } from '@belay/wire';
import { collectReplies, streamReplies } from '../connection/one-off-requests.ts';
import type { Session } from '../session/session.ts';
import { Blocks } from './blocks.ts';
import type { Block, View } from './view.ts';

const MAX_BLOCKS = 90;
const STEP = 24;

export class Scrollback {
  blocks: readonly Block[] = [];
  readonly #session: Session;
  readonly #isOwn: (device: string) => boolean;
  /** Page hashes by page number. A page names only its predecessor, so moving forward again needs these. */
  readonly #hashes = new Map<number, string>();
  #following = true;
  #lastPageRead = Number.POSITIVE_INFINITY;
  #view: Pick<View, 'blocks' | 'older'> = { blocks: [], older: false };
  /** The id of the conversation's first block, once it has been reached. */
  #first: number | undefined;

  constructor(session: Session, isOwn: (device: string) => boolean) {
    this.#session = session;
    this.#isOwn = isOwn;
  }

  /** Whether the user has scrolled to the end, so that new blocks may push old ones out. */
  get following(): boolean {
    return this.#following;
  }

  get earlier(): boolean {
    const first = this.#view.older ? this.#first : this.#view.blocks[0]?.id;
    return this.blocks.length > 0 && this.blocks[0]?.id !== first;
  }

  get later(): boolean {
    return this.blocks.at(-1)?.id !== this.#view.blocks.at(-1)?.id;
  }

  /** Whether loading earlier blocks would drop blocks from the end. */
  get full(): boolean {
    return this.blocks.length + STEP > MAX_BLOCKS;
  }

  /** Call with each new view. */
  follow(view: View): void {
    const joined = !this.later;
    const unchanged = view.blocks === this.#view.blocks;
    this.#view = view;
    if (unchanged) return;
    const [from = 0, to = -1] = [this.blocks[0]?.id, this.blocks.at(-1)?.id];
    const start = view.blocks[0]?.id ?? 0;
    if (start > to) {
      if (this.#following || this.blocks.length === 0) this.toEnd();
      return;
    }
    const fresh = view.blocks.filter(({ id }) => id >= from && (joined || id <= to));
    const blocks = [...this.blocks.filter(({ id }) => id < start), ...fresh];
    this.blocks = this.#following ? blocks.slice(-MAX_BLOCKS) : blocks.slice(0, MAX_BLOCKS);
  }

  toEnd(): void {
    this.#following = true;
    if (this.later) this.blocks = this.#view.blocks.slice(-STEP);
  }

  leaveEnd(): void {
    this.#following = false;
  }

  /** Moves to the blocks around a place, without reading the pages between there and the end. */
  async jumpTo({ entry, page }: Place): Promise<void> {
    const isInView = (this.#view.blocks[0]?.id ?? Number.POSITIVE_INFINITY) <= entry;
    this.#following = false;
    this.#lastPageRead = page;
    const from = isInView ? this.#view.blocks.filter(({ id }) => id >= entry) : await this.#from(entry);
    if (from.length === 0) throw refusals.noBlob();
    this.blocks = from.slice(0, STEP);
    await this.back();
  }

  /** Loads earlier blocks. Rejects if their pages are not cached and the engine is unreachable. */
  async back(): Promise<void> {
    const edge = this.blocks[0]?.id ?? 0;
    const inView = this.#view.blocks.filter(({ id }) => id < edge);
    const more = (inView.length > 0 ? inView : await this.#before(edge)).slice(-STEP);
    if (this.blocks[0]?.id !== edge) return;
    if (more.length === 0) this.#first = edge;
    this.blocks = [...more, ...this.blocks].slice(0, MAX_BLOCKS);
  }

  async forward(): Promise<void> {
    const edge = this.blocks.at(-1)?.id ?? 0;
    const inView = (this.#view.blocks[0]?.id ?? 0) <= edge;
    const from = inView ? this.#view.blocks : await this.#from(edge);
    if (this.blocks.at(-1)?.id !== edge) return;
    const more = from.filter(({ id }) => id >= edge).slice(0, STEP + 1);
    this.blocks = [...this.blocks.filter(({ id }) => id < edge), ...more].slice(-MAX_BLOCKS);
  }

  async #before(edge: number): Promise<Block[]> {
    const pages = [await this.#containing(edge)];
    const before = (): Block[] => this.#fold(pages).filter(({ id }) => id < edge);
    for (let first = pages[0]; first?.previous && before().length < STEP; first = pages[0]) {
      const page = await this.#page(first.number - 1).catch((error: unknown) => {
        if (before().length === 0) throw error;
      });
      if (!page) break;
      pages.unshift(page);
    }
    return this.#extended(pages, before, () => true);
  }

  async #from(edge: number): Promise<Block[]> {
    const pages = [await this.#containing(edge)];
    const from = (): Block[] => this.#fold(pages).filter(({ id }) => id >= edge);
    return this.#extended(
      pages,
      () => from().slice(0, STEP + 1),
      (blocks) => blocks.length > STEP,
    );
  }

  /**
   * Adds later pages until there are enough blocks and all are settled, since a reply or a call can end pages later.
   */
  async #extended(pages: Page[], wanted: () => Block[], enough: (blocks: Block[]) => boolean): Promise<Block[]> {
    for (;;) {
      const blocks = wanted();
      const next = (pages.at(-1)?.number ?? 0) + 1;
      if (next > this.#live().number || (enough(blocks) && blocks.every(({ settled }) => settled))) return blocks;
      pages.push(await this.#page(next));
    }
  }

  /** Leaves out the end of a reply that began before these pages. */
  #fold(pages: readonly Page[]): readonly Block[] {
    const blocks = new Blocks(this.#isOwn, this.#session.context.isGuest);
    const entries: Entry[] = pages.flatMap((page) => page.entries);
    blocks.reset(entries, false);
    return blocks.all.filter(({ id }) => id >= (pages[0]?.first ?? 0));
  }

  async #containing(id: number): Promise<Page> {
    let page = await this.#page(this.#lastPageRead);
    while (page.number < this.#live().number && (page.entries.at(-1)?.id ?? -1) < id) {
      page = await this.#page(page.number + 1);
    }
    while (page.first > id) page = await this.#page(page.number - 1);
    this.#lastPageRead = page.number;
    return page;
  }

  async #page(number: number): Promise<Page> {
    const live = this.#live();
    if (number >= live.number) return live;
    const hash = this.#hashes.get(number) ?? (await this.#findHash(number));
    if (!hash) throw refusals.noBlob();
    const page = readPage(await this.#session.blobs.get(hash));
    this.#hashes.set(number, hash);
    if (page.previous) this.#hashes.set(number - 1, page.previous);
    return page;
  }

  /** Asks the engine if it can. Otherwise the hash is in the next page, and so on up to the live one. */
  async #findHash(page: number): Promise<string | undefined> {
    const { context, replica } = this.#session;
    const { greeting, state } = context.engine;
    if (greeting && state.state === 'connected' && page + 1 < this.#live().number) {
      const replies = streamReplies(greeting, { type: 'page-hash', conversation: replica.about.conversation, page });
      const [reply] = await collectReplies(replies, 'page-hash').catch(() => []);
      if (reply) return reply.hash;
    }
    return (await this.#page(page + 1)).previous;
  }

  #live(): Page {
    const { livePage } = this.#session.transcript;
    if (!livePage) throw refusals.offline();
    return livePage;
  }
}
