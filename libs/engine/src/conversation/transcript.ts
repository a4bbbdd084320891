// The only writer of a transcript. Each change is stored before any window sees it, or else is rolled back (E2).
import {
  type Clip,
  capture,
  type Entry,
  head,
  LivePage,
  type NewEntry,
  PAGE_BYTES,
  type Page,
  readPage,
  type Status,
  type StreamedKind,
  tail,
  toBytes,
  toText,
} from '@belay/conversation';
import type { Durability } from '@belay/home';
import { type Clock, Refusal, refusals } from '@belay/wire';
import * as Y from 'yjs';
import type { ConversationStore } from '../store/conversation-store.ts';
import { UpdateFeed } from '../sync/update-feed.ts';
import { SummaryWriter } from './summary-writer.ts';

const INLINE_LENGTH = 4 * 1024;
/** A live page smaller than this will not fill a window's first screens. */
const SHORT_PAGE_BYTES = 16 * 1024;

/** The entry that streamed text is being appended to. */
interface StreamingEntry {
  readonly key: string;
  readonly first: number;
  /** Undefined once the entry's page has been sealed. */
  readonly id: number | undefined;
}

/** What a sub-agent's transcript needs of its parent's. */
interface ParentTranscript {
  readonly conversation: { readonly transcript: Transcript };
  /** Runs at the end of each commit, and may write the parent's transcript in that commit. */
  relay(child: Transcript, added: readonly Entry[]): void;
}

/** A transaction in progress. Those of sub-agents are part of one of their parent's, so that the two always agree. */
interface Commit {
  readonly updates: Map<Transcript, Uint8Array[]>;
  readonly after: (() => void)[];
}

export class Transcript {
  readonly #store: ConversationStore;
  readonly #clock: Clock;
  readonly #changed: () => void;
  readonly #summary: SummaryWriter;
  readonly #parent: ParentTranscript | undefined;
  #page!: LivePage;
  #feed!: UpdateFeed;
  #written = 0;
  #streaming: StreamingEntry | undefined;
  #commit: Commit | undefined;
  #added: Entry[] = [];

  constructor(store: ConversationStore, clock: Clock, changed: () => void, parent?: ParentTranscript) {
    this.#parent = parent;
    this.#store = store;
    this.#clock = clock;
    this.#changed = changed;
    this.#summary = new SummaryWriter(store, clock);
    if (!this.#load()) this.#startPage(() => LivePage.begin());
  }

  /** This is a new object whenever the live page is replaced. */
  get feed(): UpdateFeed {
    return this.#feed;
  }

  get status(): Status {
    return this.#page.status;
  }

  get nextId(): number {
    return this.#page.nextId;
  }

  get pageNumber(): number {
    return this.#page.header.number;
  }

  /** Returns the live page, from the entry with this id on. */
  readLive(from?: number): Page {
    return this.#page.read(from);
  }

  /** Runs `change` as one transaction over the live page and the database. Nested commits join the outer one. */
  commit<T>(change: () => T, durability: Durability = 'synced'): T {
    if (this.#commit) return change();
    const outer = this.#parent?.conversation.transcript;
    if (outer) return outer.commit(() => this.#apply(change, outer.#commit as Commit), durability);
    const commit: Commit = { updates: new Map([[this, []]]), after: [] };
    let result: T;
    try {
      result = this.#store.transaction(durability, () => this.#apply(change, commit));
    } catch (error) {
      for (const transcript of commit.updates.keys()) transcript.#load();
      throw error;
    }
    for (const [transcript, updates] of commit.updates) transcript.#publish(updates);
    for (const then of commit.after) then();
    return result;
  }

  /** Defers a side effect until the current commit has succeeded. */
  afterCommit(then: () => void): void {
    this.commit(() => this.#commit?.after.push(then));
  }

  append<Kind extends Entry['kind']>(entry: NewEntry<Kind> & { readonly kind: Kind }): Entry<Kind> {
    const stamped = { id: this.nextId, at: this.#clock.now(), ...entry } as unknown as Entry<Kind>;
    this.commit(() => {
      this.#page.append(stamped);
      this.#summary.noteEntry(stamped);
      this.#added.push(stamped);
      this.#streaming = undefined;
    });
    return stamped;
  }

  set(change: Partial<Status>): void {
    this.commit(() => this.#page.set(change));
  }

  /** Appends text to the last entry if it is of the same stream. A power loss may lose the end of the text. */
  stream(entry: NewEntry<StreamedKind>): void {
    const key = streamKey(entry);
    this.commit(() => {
      const streaming = this.#streaming?.key === key ? this.#streaming : undefined;
      if (streaming?.id !== undefined) return this.#page.appendText(streaming.id, entry.text);
      const { id } = this.append(entry.kind === 'reply' ? { ...entry, continues: streaming?.first } : entry);
      this.#streaming = { key, first: streaming?.first ?? id, id };
    }, 'lazy');
  }

  /** Makes the next streamed text start a new entry. */
  endStream(): void {
    this.#streaming = undefined;
  }

  /** Stores long text as a blob, and returns its beginning as a preview for the page. */
  clip(text: string, length: number = INLINE_LENGTH): Clip {
    if (text.length <= length) return { text };
    const bytes = toBytes(text);
    return { text: head(text, length), whole: { hash: this.#store.addBlob(bytes), size: bytes.length } };
  }

  /** Like `clip`, but the preview also has the end, because a folded tool call shows the last lines of its output. */
  clipMiddle(text: string): Clip {
    const { whole } = this.clip(text);
    return whole ? { text: `${head(text, INLINE_LENGTH / 2)}\n…\n${tail(text, INLINE_LENGTH / 2)}`, whole } : { text };
  }

  expand({ text, whole }: Clip): string {
    if (!whole) return text;
    const bytes = this.#store.blob(whole.hash);
    if (!bytes) throw refusals.noBlob();
    return toText(bytes);
  }

  /** Returns the previous page if the live page is so short that a window with no replica would ask for it. */
  recentSealedPage(): Uint8Array | undefined {
    const { number } = this.#page.header;
    return number > 0 && this.#written < SHORT_PAGE_BYTES ? this.#store.page(number - 1) : undefined;
  }

  /** Yields each page's entries, oldest first, including pages that are added during the iteration. */
  *pages(from = 0): Generator<readonly Entry[]> {
    for (let number = from; number < this.#page.header.number; number++) {
      const sealed = this.#store.page(number);
      if (!sealed) throw refusals.noBlob();
      yield readPage(sealed).entries;
    }
    yield this.#page.read().entries;
  }

  /** Yields the pages, newest first. */
  *pagesBackwards(): Generator<Page> {
    const live = this.#page.read();
    yield live;
    for (let number = live.number - 1; number >= 0; number--) {
      const sealed = this.#store.page(number);
      if (!sealed) throw refusals.noBlob();
      yield readPage(sealed);
    }
  }

  /** Returns every entry from this id on. */
  since(id: number): Entry[] {
    let { number, first } = this.#page.header;
    while (first > id) {
      const sealed = this.#store.page(--number);
      if (!sealed) throw refusals.noBlob();
      first = readPage(sealed).first;
    }
    return [...this.pages(number)].flat().filter((entry) => entry.id >= id);
  }

  /** Makes the change to this transcript, as part of `commit`. */
  #apply<T>(change: () => T, commit: Commit): T {
    const updates = commit.updates.get(this) ?? [];
    commit.updates.set(this, updates);
    this.#commit = commit;
    try {
      let result!: T;
      const update = capture(this.#page.doc, () => {
        result = change();
        this.#parent?.relay(this, this.#added);
      });
      if (update) {
        this.#store.addUpdate(update);
        updates.push(update);
      }
      this.#summary.write(this);
      return result;
    } finally {
      this.#commit = undefined;
      this.#added = [];
    }
  }

  #publish(updates: Uint8Array[]): void {
    if (updates.length === 0) return;
    const update = Y.mergeUpdates(updates);
    this.#feed.advance(update);
    this.#written += update.length;
    this.#changed();
    if (this.#written < PAGE_BYTES) return;
    const page = this.#page;
    try {
      this.#startPage(() => LivePage.begin({ page, hash: this.#store.addBlob(page.seal(), page.header.number) }));
    } catch (error) {
      // The change itself is stored. If the page cannot be sealed now, the next change tries again.
      if (error instanceof Refusal) return;
      throw error;
    }
    this.#streaming &&= { ...this.#streaming, id: undefined };
    this.#changed();
  }

  #startPage(make: () => LivePage): void {
    const next = this.#store.transaction('synced', () => {
      const page = make();
      this.#store.clearUpdates();
      this.#store.addUpdate(Y.encodeStateAsUpdate(page.doc));
      return page;
    });
    this.#setPage(next, 0);
  }

  /** Loading gives the page a new Yjs writer, which exposes a replica that has text lost in a power cut (C3). */
  #load(): boolean {
    const updates = this.#store.updates();
    if (updates.length === 0) return false;
    const written = updates.slice(1).reduce((sum, update) => sum + update.length, 0);
    this.#setPage(LivePage.load(updates), written);
    this.#streaming = undefined;
    return true;
  }

  #setPage(page: LivePage, written: number): void {
    this.#page = page;
    this.#feed = new UpdateFeed(page.doc);
    this.#written = written;
  }
}

export const streamKey = (entry: NewEntry<StreamedKind>): string =>
  entry.kind === 'output' ? `output ${entry.call}` : entry.thought ? 'thought' : 'reply';
