// The one writer of a transcript. Every change is stored before any window sees it, or else undone.
import {
  activityOf,
  type Clip,
  capture,
  type Entry,
  head,
  LivePage,
  type NewEntry,
  PAGE_BYTES,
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
import type { Ledger } from '../store/ledger.ts';
import { Feed } from './feed.ts';

const INLINE_LENGTH = 4 * 1024;
/** A live page with less in it than this will not fill a window's first screens. */
const THIN_PAGE_BYTES = 16 * 1024;

/** The entry that streamed text is going into. */
interface Growing {
  readonly key: string;
  readonly first: number;
  /** Undefined once its page has been sealed. */
  readonly id: number | undefined;
}

export class Transcript {
  readonly #ledger: Ledger;
  readonly #clock: Clock;
  readonly #changed: () => void;
  #page!: LivePage;
  #feed!: Feed;
  #written = 0;
  #growing: Growing | undefined;
  #afterCommit: (() => void)[] | undefined;

  constructor(ledger: Ledger, clock: Clock, changed: () => void) {
    this.#ledger = ledger;
    this.#clock = clock;
    this.#changed = changed;
    if (!this.#load()) this.#begin(() => LivePage.begin());
  }

  /** A new one whenever the live page is replaced. */
  get feed(): Feed {
    return this.#feed;
  }

  get status(): Status {
    return this.#page.status;
  }

  get nextId(): number {
    return this.#page.nextId;
  }

  /** One transaction over the live page and whatever else `change` stores. Commits inside it are part of it. */
  commit<T>(change: () => T, durability: Durability = 'synced'): T {
    if (this.#afterCommit) return change();
    const afterCommit: (() => void)[] = [];
    const before = activityOf(this.status);
    let result!: T;
    let update: Uint8Array | undefined;
    this.#afterCommit = afterCommit;
    try {
      this.#ledger.transaction(durability, () => {
        update = capture(this.#page.doc, () => {
          result = change();
        });
        if (update) this.#ledger.addUpdate(update);
        if (activityOf(this.status) !== before) this.#ledger.setActivity(activityOf(this.status));
      });
    } catch (error) {
      this.#load();
      throw error;
    } finally {
      this.#afterCommit = undefined;
    }
    if (update) this.#publish(update);
    for (const then of afterCommit) then();
    return result;
  }

  /** For an effect outside the store, which must not happen unless the current commit does. */
  afterCommit(then: () => void): void {
    this.commit(() => this.#afterCommit?.push(then));
  }

  append<Kind extends Entry['kind']>(entry: NewEntry<Kind> & { readonly kind: Kind }): Entry<Kind> {
    const stamped = { id: this.nextId, at: this.#clock.now(), ...entry } as unknown as Entry<Kind>;
    this.commit(() => {
      this.#page.append(stamped);
      this.#growing = undefined;
    });
    return stamped;
  }

  set(change: Partial<Status>): void {
    this.commit(() => this.#page.set(change));
  }

  /** Adds to the last entry if that is the same stream. A power loss may take the end of it. */
  stream(entry: NewEntry<StreamedKind>): void {
    const key = streamOf(entry);
    this.commit(() => {
      const growing = this.#growing?.key === key ? this.#growing : undefined;
      if (growing?.id !== undefined) return this.#page.grow(growing.id, entry.text);
      const { id } = this.append(entry.kind === 'reply' ? { ...entry, continues: growing?.first } : entry);
      this.#growing = { key, first: growing?.first ?? id, id };
    }, 'lazy');
  }

  /** What streams next starts an entry of its own. */
  endStream(): void {
    this.#growing = undefined;
  }

  /** Keeps long text out of the page. */
  clip(text: string, length: number = INLINE_LENGTH): Clip {
    if (text.length <= length) return { text };
    const bytes = toBytes(text);
    return { text: head(text, length), whole: { hash: this.#ledger.addBlob(bytes), size: bytes.length } };
  }

  /** For output, whose last lines a folded call shows. */
  clipMiddle(text: string): Clip {
    const { whole } = this.clip(text);
    return whole ? { text: `${head(text, INLINE_LENGTH / 2)}\n…\n${tail(text, INLINE_LENGTH / 2)}`, whole } : { text };
  }

  expand({ text, whole }: Clip): string {
    if (!whole) return text;
    const bytes = this.#ledger.blob(whole.hash);
    if (!bytes) throw refusals.noBlob();
    return toText(bytes);
  }

  /** The page before the live one, while a window with no replica would have to ask for it. */
  justSealed(): Uint8Array | undefined {
    const { number } = this.#page.header;
    return number > 0 && this.#written < THIN_PAGE_BYTES ? this.#ledger.page(number - 1) : undefined;
  }

  /** Each page's entries, oldest first. It follows the conversation if that grows meanwhile. */
  *pages(from = 0): Generator<readonly Entry[]> {
    for (let number = from; number < this.#page.header.number; number++) {
      const sealed = this.#ledger.page(number);
      if (!sealed) throw refusals.noBlob();
      yield readPage(sealed).entries;
    }
    yield this.#page.read().entries;
  }

  /** Every entry from this id on. */
  since(id: number): Entry[] {
    let { number, first } = this.#page.header;
    while (first > id) {
      const sealed = this.#ledger.page(--number);
      if (!sealed) throw refusals.noBlob();
      first = readPage(sealed).first;
    }
    return [...this.pages(number)].flat().filter((entry) => entry.id >= id);
  }

  #publish(update: Uint8Array): void {
    this.#feed.advance(update);
    this.#written += update.length;
    this.#changed();
    if (this.#written < PAGE_BYTES) return;
    const page = this.#page;
    try {
      this.#begin(() => LivePage.begin({ page, hash: this.#ledger.addBlob(page.seal(), page.header.number) }));
    } catch (error) {
      // The change itself is stored. A page that cannot be sealed now is sealed after the next one.
      if (error instanceof Refusal) return;
      throw error;
    }
    this.#growing &&= { ...this.#growing, id: undefined };
    this.#changed();
  }

  #begin(make: () => LivePage): void {
    const next = this.#ledger.transaction('synced', () => {
      const page = make();
      this.#ledger.clearUpdates();
      this.#ledger.addUpdate(Y.encodeStateAsUpdate(page.doc));
      return page;
    });
    this.#use(next, 0);
  }

  /** Loading gives the page a new Yjs writer, so a window that saw text which a power loss took is told apart. */
  #load(): boolean {
    const updates = this.#ledger.updates();
    if (updates.length === 0) return false;
    const written = updates.slice(1).reduce((sum, update) => sum + update.length, 0);
    this.#use(LivePage.load(updates), written);
    this.#growing = undefined;
    return true;
  }

  #use(page: LivePage, written: number): void {
    this.#page = page;
    this.#feed = new Feed(page.doc);
    this.#written = written;
  }
}

export const streamOf = (entry: NewEntry<StreamedKind>): string =>
  entry.kind === 'output' ? `output ${entry.call}` : entry.thought ? 'thought' : 'reply';
