// The newest page of a transcript, as a Yjs document that only the engine writes.
import * as decoding from 'lib0/decoding';
import * as encoding from 'lib0/encoding';
import * as sync from 'y-protocols/sync';
import * as Y from 'yjs';
import { toBytes } from '../id.ts';
import { assertNothingPending } from '../yjs-updates.ts';
import { compactUpdate, expandUpdate } from './compact-update.ts';
import { type Entry, readEntries } from './entry.ts';
import { headerSchema, type Page, type PageHeader } from './sealed-page.ts';
import { readStatus, type Status } from './status.ts';

type StoredEntry = { readonly id: number; readonly text?: string };

export class LivePage {
  readonly doc: Y.Doc = new Y.Doc();
  readonly #about: Y.Map<unknown> = this.doc.getMap('about');
  readonly #entries: Y.Array<StoredEntry> = this.doc.getArray('entries');
  readonly #statusMap: Y.Map<unknown> = this.doc.getMap('status');
  /** The header is written once, as the page begins. */
  #header: PageHeader | undefined;
  #status: Status | undefined;

  private constructor() {
    this.#statusMap.observe(() => {
      this.#status = undefined;
    });
  }

  /** Starts the first page, or the page after `previous`. `hash` is the hash of the previous page's sealed bytes. */
  static begin(previous?: { readonly page: LivePage; readonly hash: string }): LivePage {
    const page = new LivePage();
    const header: PageHeader = previous
      ? { number: previous.page.header.number + 1, first: previous.page.nextId, previous: previous.hash }
      : { number: 0, first: 0 };
    page.#about.set('header', header);
    if (previous) page.set(previous.page.status);
    return page;
  }

  /** Starts a page that has these entries already, for a fork from an earlier point. */
  static reopen({ entries, ...header }: Page, status: Status): LivePage {
    const page = new LivePage();
    page.#about.set('header', header);
    for (const entry of entries) page.append(entry);
    page.set(status);
    return page;
  }

  static load(updates: readonly Uint8Array[]): LivePage {
    const page = new LivePage();
    page.doc.transact(() => {
      for (const update of updates) Y.applyUpdate(page.doc, update);
    });
    assertNothingPending(page.doc);
    return page;
  }

  /** Encodes an update for `receive`: in the compact encoding if possible, and otherwise as a y-protocols message. */
  static encodeUpdate(update: Uint8Array): Uint8Array {
    return compactUpdate(update) ?? encoding.encode((encoder) => sync.writeUpdate(encoder, update));
  }

  /** After a throw the page may be partly changed, and must be replaced. */
  receive(message: Uint8Array): void {
    const update = expandUpdate(message);
    if (update) Y.applyUpdate(this.doc, update);
    else {
      sync.readSyncMessage(decoding.createDecoder(message), encoding.createEncoder(), this.doc, undefined, (error) => {
        throw error;
      });
    }
    assertNothingPending(this.doc);
  }

  get header(): PageHeader {
    this.#header ??= headerSchema.parse(this.#about.get('header'));
    return this.#header;
  }

  get nextId(): number {
    return this.header.first + this.#entries.length;
  }

  /** Returns the same object until the status changes. */
  get status(): Status {
    this.#status ??= readStatus(this.#statusMap.toJSON());
    return this.#status;
  }

  /** Returns the page's current content, starting at the entry with id `from`. */
  read(from = 0): Page {
    const header = this.header;
    return { ...header, entries: readEntries(this.#stored(Math.max(0, from - header.first))) };
  }

  /** Gives the same bytes on every replica, so a window that watched the page fill never has to fetch it. */
  seal(): Uint8Array {
    return toBytes(JSON.stringify({ ...this.header, entries: this.#stored(0) }));
  }

  append(entry: Entry): void {
    if (!('text' in entry)) {
      this.#entries.push([normalize(entry)]);
      return;
    }
    this.#entries.push([normalize({ ...entry, text: '' })]);
    this.appendText(entry.id, entry.text);
  }

  appendText(id: number, text: string): void {
    const streamed = this.doc.getText(String(id));
    streamed.insert(streamed.length, text.toWellFormed());
  }

  set(change: Partial<Status>): void {
    for (const [key, value] of Object.entries(change)) {
      if (value === undefined) this.#statusMap.delete(key);
      else this.#statusMap.set(key, normalize(value));
    }
    this.#status = undefined;
  }

  #stored(start: number): StoredEntry[] {
    if (start >= this.#entries.length) return [];
    return this.#entries
      .slice(start)
      .map((entry) => ('text' in entry ? { ...entry, text: this.doc.getText(String(entry.id)).toString() } : entry));
  }
}

/** Returns the value as replicas will read it. A lone surrogate does not survive UTF-8, and would change the hash. */
function normalize<T>(value: T): T {
  return JSON.parse(JSON.stringify(value, (_, each) => (typeof each === 'string' ? each.toWellFormed() : each)));
}
