// Follows a transcript across its pages, and hands a reader the entries in order, with no gap and none twice.
import { type Entry, hashOf, LivePage, type Page, readPage, readStatus, type Status } from '@belay/conversation';
import * as Y from 'yjs';
import type { Blobs } from './blobs.ts';
import { startOfRecent } from './recent.ts';

/** A couple of screens, so that opening costs the same at any length. */
const FIRST_WEIGHT = 12_000;
const OLDER_WEIGHT = 64_000;
/** Further behind than this, a window starts again from the newest pages. */
const MAX_CATCH_UP_PAGES = 4;

export interface Reader {
  /** It has to see every entry from where it began, however far behind it falls. */
  readonly gapless: boolean;
  /** Forget what came before, and start with these. */
  restart(entries: readonly Entry[], older: boolean): void;
  /** The next entry, or the last one again because its text has grown. */
  add(entry: Entry): void;
}

interface Cursor {
  readonly page: number;
  /** The last entry read on that page. */
  readonly entry?: Entry;
}

export class Timeline {
  readonly #blobs: Blobs;
  readonly #reader: Reader;
  readonly #changed: () => void;
  #live: LivePage | undefined;
  #status: Status = readStatus({});
  #cursor: Cursor | undefined;
  #weight = FIRST_WEIGHT;
  #loading: Promise<void> | undefined;
  /** The last start lacked a page, for want of a network. */
  #short = false;

  constructor(blobs: Blobs, reader: Reader, changed: () => void) {
    this.#blobs = blobs;
    this.#reader = reader;
    this.#changed = changed;
  }

  get status(): Status {
    return this.#status;
  }

  /** The reader has had everything that the status speaks of. */
  get current(): boolean {
    return !this.#loading && this.#cursor !== undefined && this.#cursor.page === this.#live?.header.number;
  }

  get livePage(): Page | undefined {
    return this.#live?.read();
  }

  get vector(): Uint8Array | undefined {
    return this.#live && Y.encodeStateVector(this.#live.doc);
  }

  /** Resolves when no page is being waited for. */
  async settled(): Promise<void> {
    while (this.#loading) await this.#loading;
  }

  snapshot(): Uint8Array | undefined {
    return this.#live && Y.encodeStateAsUpdate(this.#live.doc);
  }

  replace(snapshot: Uint8Array): void {
    const next = LivePage.load([snapshot]);
    const { number, previous } = next.header;
    const sealed = this.#live?.header.number === number - 1 ? this.#live.seal() : undefined;
    if (sealed && previous === hashOf(sealed)) {
      this.#blobs.keep(previous, sealed);
      if (this.current) this.#cursor = { page: number };
    }
    this.#live = next;
    this.#advance();
  }

  update(message: Uint8Array): void {
    try {
      if (!this.#live) throw new Error('a change to a page that was never sent');
      this.#live.receive(message);
      this.#advance();
    } catch (error) {
      this.#live = undefined;
      throw error;
    }
  }

  reconnected(): void {
    if (this.#short && !this.#loading) this.#cursor = undefined;
  }

  /** Starts again from further back than `shown`. False if the pages for that cannot be had now. */
  async older(shown: number): Promise<boolean> {
    await this.settled();
    this.#weight = shown + OLDER_WEIGHT;
    this.#cursor = undefined;
    this.#advance();
    await this.settled();
    return !this.#short;
  }

  #advance(): void {
    const live = this.#live;
    if (!live) return;
    this.#status = live.status;
    if (!this.#loading && !(this.current && this.#read(live.read(this.#cursor?.entry?.id)))) {
      this.#loading = this.#load(live.read()).then((loaded) => {
        this.#loading = undefined;
        if (loaded) this.#advance();
        else this.#changed();
      });
    }
    this.#changed();
  }

  /** False if the page does not go on from the cursor, because a power loss took what the cursor saw. */
  #read({ number, entries }: Page): boolean {
    const last = this.#cursor?.page === number ? this.#cursor.entry : undefined;
    const fresh = entries.filter((entry) => !last || entry.id >= last.id);
    const again = fresh[0];
    if (last) {
      if (again?.id !== last.id || again.at !== last.at || again.kind !== last.kind) return false;
      if ('text' in again && 'text' in last && again.text.length < last.text.length) return false;
    }
    for (const entry of fresh) this.#reader.add(entry);
    this.#cursor = { page: number, entry: fresh.at(-1) };
    return true;
  }

  /** False if a page that it needs cannot be had. The next word from the engine tries again. */
  async #load(live: Page): Promise<boolean> {
    const from = this.#cursor?.page ?? Number.POSITIVE_INFINITY;
    const { gapless } = this.#reader;
    const pages = [live];
    if (from <= live.number && (gapless || live.number - from <= MAX_CATCH_UP_PAGES)) {
      if (!(await this.#prepend(pages, () => pages.length > live.number - from))) return false;
      if (pages.every((page) => this.#read(page))) return true;
      if (gapless) return this.#restart(pages, 0);
    }
    const start = (): number | undefined => startOfRecent(pages, this.#weight, this.#status.calls[0]?.entry);
    this.#short = !(await this.#prepend(pages, () => start() !== undefined));
    return this.#restart(pages, start() ?? 0);
  }

  async #prepend(pages: Page[], enough: () => boolean): Promise<boolean> {
    try {
      for (let previous = pages[0]?.previous; previous && !enough(); previous = pages[0]?.previous) {
        pages.unshift(readPage(await this.#blobs.get(previous)));
      }
      return true;
    } catch {
      return false;
    }
  }

  #restart(pages: readonly Page[], start: number): true {
    const entries = pages.flatMap((page) => page.entries).filter((entry) => entry.id >= start);
    const live = pages.at(-1);
    this.#cursor = live && { page: live.number, entry: live.entries.at(-1) };
    this.#reader.restart(entries, Math.max(start, pages[0]?.first ?? 0) > 0);
    return true;
  }
}
