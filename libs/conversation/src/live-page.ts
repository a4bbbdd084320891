// The newest page of a transcript, as a Yjs document that the engine alone writes.
import * as decoding from 'lib0/decoding';
import * as encoding from 'lib0/encoding';
import * as sync from 'y-protocols/sync';
import * as Y from 'yjs';
import { type Entry, readEntries } from './entry.ts';
import { lengthen, shorten } from './growth.ts';
import { toBytes } from './id.ts';
import { headerSchema, type Page, type PageHeader } from './page.ts';
import { readStatus, type Status } from './status.ts';
import { assertWhole } from './updates.ts';

type Stored = { readonly id: number; readonly text?: string };

export class LivePage {
  readonly doc: Y.Doc = new Y.Doc();
  readonly #about: Y.Map<unknown> = this.doc.getMap('about');
  readonly #entries: Y.Array<Stored> = this.doc.getArray('entries');
  readonly #open: Y.Map<unknown> = this.doc.getMap('status');
  #status: Status | undefined;

  private constructor() {
    this.#open.observe(() => {
      this.#status = undefined;
    });
  }

  /** The first page, or the one after `previous`, whose sealed bytes have this hash. */
  static begin(previous?: { readonly page: LivePage; readonly hash: string }): LivePage {
    const page = new LivePage();
    const header: PageHeader = previous
      ? { number: previous.page.header.number + 1, first: previous.page.nextId, previous: previous.hash }
      : { number: 0, first: 0 };
    page.#about.set('header', header);
    if (previous) page.set(previous.page.status);
    return page;
  }

  static load(updates: readonly Uint8Array[]): LivePage {
    const page = new LivePage();
    page.doc.transact(() => {
      for (const update of updates) Y.applyUpdate(page.doc, update);
    });
    assertWhole(page.doc);
    return page;
  }

  /** Wraps an update as the message that `receive` takes: that of y-protocols, unless there is a shorter. */
  static message(update: Uint8Array): Uint8Array {
    return shorten(update) ?? encoding.encode((encoder) => sync.writeUpdate(encoder, update));
  }

  /** After a throw the page may be half changed, and must be replaced. */
  receive(message: Uint8Array): void {
    const growth = lengthen(message);
    if (growth) Y.applyUpdate(this.doc, growth);
    else {
      sync.readSyncMessage(decoding.createDecoder(message), encoding.createEncoder(), this.doc, undefined, (error) => {
        throw error;
      });
    }
    assertWhole(this.doc);
  }

  get header(): PageHeader {
    return headerSchema.parse(this.#about.get('header'));
  }

  get nextId(): number {
    return this.header.first + this.#entries.length;
  }

  /** Keeps its identity until it changes. */
  get status(): Status {
    this.#status ??= readStatus(this.#open.toJSON());
    return this.#status;
  }

  /** The page as it stands, from the entry with id `from` on. */
  read(from = 0): Page {
    const header = this.header;
    return { ...header, entries: readEntries(this.#stored(Math.max(0, from - header.first))) };
  }

  /** The same bytes on every replica, so a window that watched the page fill never has to fetch it. */
  seal(): Uint8Array {
    return toBytes(JSON.stringify({ ...this.header, entries: this.#stored(0) }));
  }

  append(entry: Entry): void {
    if (!('text' in entry)) {
      this.#entries.push([portable(entry)]);
      return;
    }
    this.#entries.push([portable({ ...entry, text: '' })]);
    this.grow(entry.id, entry.text);
  }

  grow(id: number, text: string): void {
    const streamed = this.doc.getText(String(id));
    streamed.insert(streamed.length, text.toWellFormed());
  }

  set(change: Partial<Status>): void {
    for (const [key, value] of Object.entries(change)) {
      if (value === undefined) this.#open.delete(key);
      else this.#open.set(key, portable(value));
    }
    this.#status = undefined;
  }

  #stored(start: number): Stored[] {
    if (start >= this.#entries.length) return [];
    return this.#entries
      .slice(start)
      .map((entry) => ('text' in entry ? { ...entry, text: this.doc.getText(String(entry.id)).toString() } : entry));
  }
}

/** The value as replicas will read it: a lone surrogate does not survive UTF-8, and would change the page's hash. */
function portable<T>(value: T): T {
  return JSON.parse(JSON.stringify(value, (_, each) => (typeof each === 'string' ? each.toWellFormed() : each)));
}
