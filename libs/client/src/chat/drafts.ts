// This window's draft, and the others that it knows of: those of this device's dead windows, and the engine's.
import { Draft, MAX_DRAFT_LENGTH, messageEditedIn, newEditId, newId, type Span } from '@belay/conversation';
import { Alarm, type Clock, concat, messageOf } from '@belay/wire';
import * as Y from 'yjs';
import type { StoreChange } from '../device-store.ts';
import type { Replica } from '../replica.ts';
import { listMovedSources, listSendOrders, movedSourceRecord, sendOrderRecord } from './interrupted-sends.ts';

const PUSH_MS = 50;
/** Below this size every key press is saved as it happens. */
const SMALL_LENGTH = 16 * 1024;
const LARGE_SAVE_MS = 200;
const RETRY_MS = 2_000;
const TIME_BYTES = 8;
const INTERRUPTED = 'A window closed before it could send what is now back in the composer.';

interface Known {
  readonly draft: Draft;
  at: number;
  /** Its copies on this device. They go once both this window and the engine see it empty. */
  readonly keys: Set<string>;
  /** What the engine has been sent of it on this connection. */
  pushed?: Uint8Array;
  /** Where text that was moved into it came from, so that the engine can tell if another window has sent that. */
  movedSource?: Span[];
  /** Set if this window took it up instead of beginning it. */
  adopted?: 'untouched' | 'typed in';
}

export interface DraftsListener {
  /** False when there is no connection to put it on. */
  push(id: string, update: Uint8Array): boolean;
  trouble(sentence: string): void;
  changed(): void;
}

export class Drafts {
  readonly #replica: Replica;
  readonly #window: string;
  readonly #clock: Clock;
  readonly #listener: DraftsListener;
  readonly #known = new Map<string, Known>();
  readonly #unpushed = new Set<Known>();
  readonly #unsaved = new Set<Known>();
  /** Those on their way into the outbox, oldest first. */
  readonly #sending = new Set<Known>();
  readonly #pushing: Alarm;
  readonly #saving: Alarm;
  #own: Known;
  #orderStored = false;

  constructor(replica: Replica, window: string, clock: Clock, listener: DraftsListener) {
    this.#replica = replica;
    this.#window = window;
    this.#clock = clock;
    this.#listener = listener;
    this.#pushing = new Alarm(clock, () => this.push());
    this.#saving = new Alarm(clock, () => void this.#save());
    this.#own = this.#find(newId());
  }

  get own(): Draft {
    return this.#own.draft;
  }

  textOf(id: string): string {
    return this.#known.get(id)?.draft.text ?? '';
  }

  /** Takes charge of what this device's dead windows left. */
  async load(): Promise<void> {
    const { shelf, drafts } = this.#replica;
    for (const [key, record] of await shelf.list(drafts)) {
      const [window = '', id = ''] = key.slice(drafts.length).split('/');
      if (window !== this.#window && (await shelf.isAlive(window))) continue;
      const known = this.#find(id);
      known.draft.merge(record.subarray(TIME_BYTES));
      known.at = Math.max(known.at, timeOf(record));
      known.keys.add(key);
    }
    for (const [id, source] of await listMovedSources(this.#replica)) {
      const known = this.#known.get(id);
      if (known) known.movedSource = source;
    }
  }

  /** Joins the messages that a dead window was still preparing with what it typed next, as the newest draft. */
  async recoverSends(): Promise<void> {
    const { shelf } = this.#replica;
    for (const [window, ids] of await listSendOrders(this.#replica)) {
      if (window !== this.#window && (await shelf.isAlive(window))) continue;
      // An edit stays apart, since its message shows as held for it.
      const all = ids.flatMap((id) => (messageEditedIn(id) ? [] : (this.#known.get(id) ?? [])));
      const parts = all.filter(({ draft }) => !draft.empty);
      const changes = [...this.#join(parts), sendOrderRecord(this.#replica, window)];
      // If the disk refuses, the drafts are saved again below.
      shelf.write(changes, 'lazy').catch(() => {});
      for (const known of parts) this.#edited(known);
      if (parts.some(({ draft }) => draft.id !== ids.at(-1))) this.#listener.trouble(INTERRUPTED);
    }
  }

  /** With no draft of its own, the window takes up the newest on offer. `local`: this device has a copy of it. */
  adopt(isOnOffer: (draft: Draft, local: boolean) => boolean): void {
    if (!this.own.empty || this.#editing) return;
    const newest = this.#newest(({ draft, keys }) => isOnOffer(draft, keys.size > 0));
    if (!newest) return;
    this.#own = newest;
    newest.adopted = 'untouched';
    this.#edited(newest);
  }

  /** The composer has a draft that another window began, or an edit. */
  get borrowed(): boolean {
    return this.#own.adopted !== undefined || this.#editing;
  }

  /** Leaves a draft that was taken up as it is, and begins a new one. False if a person is at work on it here. */
  putBack(): boolean {
    if (this.#editing || (this.#own.adopted === 'typed in' && !this.own.empty)) return false;
    this.#own = this.#find(newId());
    this.#listener.changed();
    return true;
  }

  /** Goes on with the edit of this message that some window has begun, or else begins one with `text`. */
  beginEdit(message: string, text: string): void {
    const begun = this.#newest(({ draft }) => !draft.empty && messageEditedIn(draft.id) === message);
    this.#own = begun ?? this.#find(newEditId(message));
    if (!begun) this.own.become(text);
    this.#edited(this.#own);
  }

  /** Empties the edit, and goes on to a new draft. */
  endEdit(): void {
    const ended = this.#own;
    ended.draft.become('');
    this.#own = this.#find(newId());
    this.#edited(ended);
    this.push();
  }

  type(text: string): void {
    if (text === this.own.text) return;
    this.own.become(text);
    this.#own.adopted &&= 'typed in';
    this.#edited(this.#own);
  }

  /** Puts text back in front of the draft. Returns the record, for the caller to store with its own change. */
  restore(text: string): StoreChange[] {
    this.type([text, this.own.text].filter(Boolean).join('\n\n'));
    return this.#record(this.#own, this.own.encode());
  }

  /**
   * The composer is empty at once, but the text leaves its draft only when `store` has put it somewhere safe, together
   * with the changes that it is given. If that fails, the text is back in the composer.
   */
  async send(store: (source: Span[], cleared: StoreChange[]) => Promise<void>): Promise<void> {
    const sent = this.#own;
    const copy = new Draft(sent.draft.id);
    copy.merge(sent.draft.encode());
    const source = [...copy.clear(), ...(sent.movedSource ?? [])];
    // A large draft may be waiting for a pause in the typing.
    void this.#save();
    this.#sending.add(sent);
    this.#own = this.#find(newId());
    this.#listener.changed();
    try {
      await store(source, [...this.#record(sent, copy.encode()), movedSourceRecord(this.#replica, copy.id)]);
      sent.movedSource = undefined;
      sent.draft.merge(copy.encode());
    } catch (error) {
      const since = this.own.text;
      this.type('');
      this.#own = sent;
      sent.draft.become(sent.draft.text + since);
      throw error;
    } finally {
      this.#sending.delete(sent);
      this.#edited(sent);
      // With the message and not after a pause, or a window lost in between leaves sent text for another to take up.
      this.push();
    }
  }

  /** The engine is about to send every draft that it has, so what was known only from it is forgotten. */
  reconnected(): void {
    for (const [id, known] of this.#known) {
      known.pushed = undefined;
      if (known.keys.size > 0) this.#unpushed.add(known);
      else if (known !== this.#own) this.#known.delete(id);
    }
  }

  receive(id: string, update: Uint8Array, at: number, emptyThere: boolean): void {
    const known = this.#find(id);
    const changed = known.draft.merge(update) !== undefined;
    if (changed) known.at = at;
    // Its text was sent from another window, which has moved on to a draft of its own.
    if (changed && known === this.#own && known.draft.empty) this.#own = this.#find(newId());
    const needed = this.#unpushed.has(known) || this.#sending.has(known) || (known === this.#own && this.#editing);
    if (emptyThere && known.draft.empty && !needed) this.#forget(known);
    else if (changed && known.keys.size > 0) this.#scheduleSave(known);
    if (changed) this.#listener.changed();
  }

  /** Sends the engine what it lacks, and then pauses so that fast typing goes in few updates. */
  push(): void {
    for (const known of this.#unpushed) {
      if (known.draft.length > MAX_DRAFT_LENGTH) continue;
      if (!this.#listener.push(known.draft.id, known.draft.encode(known.pushed))) return;
      known.pushed = Y.encodeStateVector(known.draft.doc);
      this.#unpushed.delete(known);
      this.#pushing.set(PUSH_MS);
    }
  }

  async close(): Promise<void> {
    this.push();
    this.#pushing.clear();
    await this.#save();
    this.#saving.clear();
  }

  get #editing(): boolean {
    return messageEditedIn(this.own.id) !== undefined;
  }

  #newest(wanted: (known: Known) => boolean): Known | undefined {
    const free = [...this.#known.values()].filter((each) => !this.#sending.has(each));
    return free.filter(wanted).sort((a, b) => b.at - a.at)[0];
  }

  /** Moves the text of all of them into the last. Returns their records. */
  #join(parts: readonly Known[]): StoreChange[] {
    const last = parts.at(-1);
    if (!last) return [];
    const text = parts.map(({ draft }) => draft.text).join('\n\n');
    last.movedSource = parts.flatMap((each) => [
      ...(each.movedSource ?? []),
      ...(each === last ? [] : each.draft.clear()),
    ]);
    last.draft.become(text);
    const records = parts.flatMap((known) => this.#record(known, known.draft.encode()));
    return [...records, movedSourceRecord(this.#replica, last.draft.id, last.movedSource)];
  }

  /** Stored with each save during a send, since only the newest of several drafts would be taken up otherwise. */
  #sendOrder(): StoreChange[] {
    const sending = this.#sending.size > 0;
    if (!sending && !this.#orderStored) return [];
    this.#orderStored = sending;
    const ids = [...this.#sending, this.#own].map(({ draft }) => draft.id);
    return [sendOrderRecord(this.#replica, this.#window, sending ? ids : undefined)];
  }

  #find(id: string): Known {
    const known = this.#known.get(id) ?? { draft: new Draft(id), at: 0, keys: new Set() };
    this.#known.set(id, known);
    return known;
  }

  #edited(known: Known): void {
    known.at = this.#clock.now();
    this.#unpushed.add(known);
    this.#scheduleSave(known);
    this.#listener.changed();
    if (!this.#pushing.pending) this.push();
  }

  #scheduleSave(known: Known): void {
    this.#unsaved.add(known);
    known.keys.add(this.#keyOf(known));
    if (known.draft.length < SMALL_LENGTH) void this.#save();
    else this.#saving.ensure(LARGE_SAVE_MS);
  }

  /** What the disk refuses is tried again, so that it is safe soon after there is room. */
  async #save(): Promise<void> {
    const saving = [...this.#unsaved];
    this.#saving.clear();
    this.#unsaved.clear();
    if (saving.length === 0) return;
    try {
      const records = saving.flatMap((known) => this.#record(known, known.draft.encode()));
      await this.#replica.shelf.write([...records, ...this.#sendOrder()], 'lazy');
    } catch (error) {
      for (const known of saving) this.#unsaved.add(known);
      this.#saving.ensure(RETRY_MS);
      this.#listener.trouble(messageOf(error));
    }
  }

  /** This window's copy, which replaces those of dead windows. */
  #record(known: Known, state: Uint8Array): StoreChange[] {
    const key = this.#keyOf(known);
    const time = new Uint8Array(TIME_BYTES);
    new DataView(time.buffer).setFloat64(0, known.at);
    const others = [...known.keys].filter((each) => each !== key).map((each): StoreChange => [each]);
    return [[key, concat([time, state])], ...others];
  }

  #forget(known: Known): void {
    // A copy that cannot be removed now is empty, and a later window removes it.
    const removals = [...known.keys].map((key): StoreChange => [key]);
    if (known.movedSource) removals.push(movedSourceRecord(this.#replica, known.draft.id));
    known.movedSource = undefined;
    if (removals.length > 0) this.#replica.shelf.write(removals, 'lazy').catch(() => {});
    known.keys.clear();
    this.#unsaved.delete(known);
    if (known !== this.#own) this.#known.delete(known.draft.id);
  }

  #keyOf({ draft }: Known): string {
    return `${this.#replica.drafts}${this.#window}/${draft.id}`;
  }
}

const timeOf = (record: Uint8Array): number => new DataView(record.buffer, record.byteOffset).getFloat64(0);

/** Each draft that is stored under these keys, which end in its id. */
export function readDrafts(records: readonly [string, Uint8Array][]): { text: string; at: number }[] {
  const copies = Map.groupBy(records, ([key]) => key.slice(key.lastIndexOf('/') + 1));
  return [...copies].map(([id, group]) => {
    const draft = new Draft(id);
    for (const [, record] of group) draft.merge(record.subarray(TIME_BYTES));
    return { text: draft.text, at: Math.max(...group.map(([, record]) => timeOf(record))) };
  });
}
