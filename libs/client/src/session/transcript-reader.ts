// Follows a transcript across its pages, and passes on the entries in order, without gaps or repeats.
import { type Entry, hashOf, LivePage, type Page, readPage, readStatus, type Status } from '@belay/conversation';
import * as Y from 'yjs';
import type { BlobCache } from './blob-cache.ts';
import { findRecentStart } from './first-shown-entry.ts';

/** About two screens, so that opening a conversation costs the same at any length. */
const FIRST_WEIGHT = 12_000;
const OLDER_WEIGHT = 64_000;
/** A window that is more pages behind than this skips ahead to the newest pages. */
const MAX_CATCH_UP_PAGES = 4;

interface EntryConsumer {
  /** Whether the consumer needs every entry, however far behind it falls. */
  readonly needsEveryEntry: boolean;
  /** Discard the earlier entries and start with these. `older` is true if the transcript has entries before them. */
  reset(entries: readonly Entry[], older: boolean): void;
  /** The next entry, or the last one again because its text has grown. */
  entry(entry: Entry): void;
  changed(): void;
}

interface Cursor {
  readonly page: number;
  /** The last entry read on that page. */
  readonly entry?: Entry;
}

export class TranscriptReader {
  readonly #blobs: BlobCache;
  readonly #consumer: EntryConsumer;
  #live: LivePage | undefined;
  #status: Status = readStatus({});
  #cursor: Cursor | undefined;
  #weight = FIRST_WEIGHT;
  #loading: Promise<void> | undefined;
  /** The last restart could not fetch a page that it needed, because the engine was unreachable. */
  #incomplete = false;

  constructor(blobs: BlobCache, consumer: EntryConsumer) {
    this.#blobs = blobs;
    this.#consumer = consumer;
  }

  get status(): Status {
    return this.#status;
  }

  /** Whether the consumer has received every entry that the status refers to. */
  get caughtUp(): boolean {
    return !this.#loading && this.#cursor !== undefined && this.#cursor.page === this.#live?.header.number;
  }

  get livePage(): Page | undefined {
    return this.#live?.read();
  }

  get vector(): Uint8Array | undefined {
    return this.#live && Y.encodeStateVector(this.#live.doc);
  }

  /** Resolves when no page is being fetched. */
  async loaded(): Promise<void> {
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
      this.#blobs.cache(previous, sealed);
      if (this.caughtUp) this.#cursor = { page: number };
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
    if (this.#incomplete && !this.#loading) this.#cursor = undefined;
  }

  /** Restarts from further back than the weight `shown`. Returns false if the pages for that are unavailable. */
  async loadOlder(shown: number): Promise<boolean> {
    await this.loaded();
    this.#weight = shown + OLDER_WEIGHT;
    this.#cursor = undefined;
    this.#advance();
    await this.loaded();
    return !this.#incomplete;
  }

  #advance(): void {
    const live = this.#live;
    if (!live) return;
    this.#status = live.status;
    if (!this.#loading && !(this.caughtUp && this.#read(live.read(this.#cursor?.entry?.id)))) {
      this.#loading = this.#load(live.read()).then((loaded) => {
        this.#loading = undefined;
        if (loaded) this.#advance();
        else this.#consumer.changed();
      });
    }
    this.#consumer.changed();
  }

  /** Returns false if the page does not continue from the cursor, because the engine lost entries in a power cut. */
  #read({ number, entries }: Page): boolean {
    const last = this.#cursor?.page === number ? this.#cursor.entry : undefined;
    const fresh = entries.filter((entry) => !last || entry.id >= last.id);
    const again = fresh[0];
    if (last) {
      if (again?.id !== last.id || again.at !== last.at || again.kind !== last.kind) return false;
      if ('text' in again && 'text' in last && again.text.length < last.text.length) return false;
    }
    for (const entry of fresh) if (entry.id !== last?.id || 'text' in entry) this.#consumer.entry(entry);
    this.#cursor = { page: number, entry: fresh.at(-1) };
    return true;
  }

  /** Returns false if a page cannot be fetched. The next update from the engine causes a retry. */
  async #load(live: Page): Promise<boolean> {
    const from = this.#cursor?.page ?? Number.POSITIVE_INFINITY;
    const { needsEveryEntry } = this.#consumer;
    const pages = [live];
    if (from <= live.number && (needsEveryEntry || live.number - from <= MAX_CATCH_UP_PAGES)) {
      if (!(await this.#prepend(pages, () => pages.length > live.number - from))) return false;
      if (pages.every((page) => this.#read(page))) return true;
      if (needsEveryEntry) return this.#restart(pages, 0);
    }
    const start = (): number | undefined => findRecentStart(pages, this.#weight, this.#status.calls[0]?.entry);
    this.#incomplete = !(await this.#prepend(pages, () => start() !== undefined));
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
    this.#consumer.reset(entries, Math.max(start, pages[0]?.first ?? 0) > 0);
    return true;
  }
}
