// Keeps a conversation's drafts saved on this device and in step with the engine (C7). It knows this window's drafts,
// those that the device's closed windows left, and those that the engine sends.
import { Draft, type Span } from '@belay/conversation';
import { Alarm, type EngineMessage, messageOf, untilNextBeat } from '@belay/wire';
import * as Y from 'yjs';
import type { StoreChange } from '../device/device-store.ts';
import type { Session } from '../session/session.ts';
import { encodeDraft, mergeRecord } from './draft-records.ts';
import { listMovedSources, movedSourceRecord } from './interrupted-sends.ts';

const PUSH_MS = 50;
/** A draft shorter than this is saved at every key press. */
const SMALL_LENGTH = 16 * 1024;
const LARGE_SAVE_MS = 200;
const RETRY_MS = 2_000;

export interface KnownDraft {
  readonly draft: Draft;
  /** The time of the last change. */
  at: number;
  /** The keys of its copies on this device. They are deleted once both this window and the engine see it empty. */
  readonly keys: Set<string>;
  /** The state vector of what the engine has been sent on this stream. */
  pushed?: Uint8Array;
  /** The origin of text that was moved into this draft, so the engine can tell if another window has sent that text. */
  movedSource?: Span[];
  /** Set if this window adopted the draft instead of starting it. */
  adopted?: 'untouched' | 'typed in';
}

/** The part of a window that types into drafts. */
export interface DraftOwner {
  isCurrent(known: KnownDraft): boolean;
  /** Whether the draft must stay stored even when it is empty. */
  isNeeded(known: KnownDraft): boolean;
  /** Further changes to store with each save. */
  extraRecords(): StoreChange[];
  /** Another window's change has been merged into the draft. */
  merged(known: KnownDraft): void;
  changed(): void;
  trouble(sentence: string): void;
}

export class DraftSync {
  readonly #session: Session;
  readonly #owner: DraftOwner | undefined;
  readonly #known = new Map<string, KnownDraft>();
  readonly #unpushed = new Set<KnownDraft>();
  readonly #unsaved = new Set<KnownDraft>();
  readonly #pushTimer: Alarm;
  readonly #saveTimer: Alarm;

  /** Without an owner, it only delivers what closed windows left. */
  constructor(session: Session, owner?: DraftOwner) {
    this.#session = session;
    this.#owner = owner;
    this.#pushTimer = new Alarm(session.context.clock, () => this.push());
    this.#saveTimer = new Alarm(session.context.clock, () => void this.save());
    session.subscribe({
      streamOpened: () => this.#streamOpened(),
      joined: () => this.push(),
      handingOver: () => this.push(),
      draft: (update) => this.#receive(update),
    });
  }

  get known(): ReadonlyMap<string, KnownDraft> {
    return this.#known;
  }

  findOrCreate(id: string): KnownDraft {
    const known = this.#known.get(id) ?? { draft: new Draft(id), at: 0, keys: new Set() };
    this.#known.set(id, known);
    return known;
  }

  /** Takes over the drafts of this device's closed windows. */
  async load(): Promise<void> {
    const { replica, context } = this.#session;
    for (const [key, record] of await replica.store.list(replica.drafts)) {
      const [window = '', id = ''] = key.slice(replica.drafts.length).split('/');
      if (window !== context.windowId && (await replica.store.isAlive(window))) continue;
      const known = this.findOrCreate(id);
      known.at = Math.max(known.at, mergeRecord(known.draft, record));
      known.keys.add(key);
    }
    for (const [id, source] of await listMovedSources(replica)) {
      const known = this.#known.get(id);
      if (known) known.movedSource = source;
    }
  }

  /** Call after this window has changed a draft, to save it and send it to the engine. */
  edited(known: KnownDraft): void {
    const { clock, engine } = this.#session.context;
    known.at = clock.now();
    this.#unpushed.add(known);
    this.#scheduleSave(known);
    this.#owner?.changed();
    if (engine.isRelayed) this.#pushTimer.ensure(untilNextBeat(clock));
    else if (!this.#pushTimer.pending) this.push();
  }

  /** Sends the engine what it lacks. Later edits wait a moment, so that fast typing makes few updates. */
  push(): void {
    for (const known of this.#unpushed) {
      const { draft } = known;
      if (!draft.fits()) continue;
      if (!this.#session.sendIfJoined({ type: 'draft', id: draft.id, data: draft.encode(known.pushed) })) return;
      known.pushed = Y.encodeStateVector(draft.doc);
      this.#unpushed.delete(known);
      if (!this.#session.context.engine.isRelayed) this.#pushTimer.set(PUSH_MS);
    }
  }

  /** Never rejects. A failed write is retried, so that the drafts are safe soon after the disk has room. */
  async save(): Promise<void> {
    const saving = [...this.#unsaved];
    this.#saveTimer.clear();
    this.#unsaved.clear();
    if (saving.length === 0) return;
    try {
      const records = saving.flatMap((known) => this.records(known));
      await this.#session.replica.store.write([...records, ...(this.#owner?.extraRecords() ?? [])], 'lazy');
    } catch (error) {
      for (const known of saving) this.#unsaved.add(known);
      this.#saveTimer.ensure(RETRY_MS);
      this.#owner?.trouble(messageOf(error));
    }
  }

  /** The changes that store this window's copy of the draft, and delete the copies of closed windows. */
  records(known: KnownDraft, state: Uint8Array = known.draft.encode()): StoreChange[] {
    const key = this.#key(known);
    const others = [...known.keys].filter((each) => each !== key).map((each): StoreChange => [each]);
    return [[key, encodeDraft(known.at, state)], ...others];
  }

  async close(): Promise<void> {
    this.push();
    this.#pushTimer.clear();
    await this.save();
    this.#saveTimer.clear();
  }

  /** The engine is about to send every draft that it has, so drafts that only it had are forgotten. */
  #streamOpened(): void {
    for (const [id, known] of this.#known) {
      known.pushed = undefined;
      if (known.keys.size > 0) this.#unpushed.add(known);
      else if (!this.#owner?.isCurrent(known)) this.#known.delete(id);
    }
  }

  #receive({ id, data, at, empty: emptyOnEngine }: EngineMessage<'draft'>): void {
    const known = this.findOrCreate(id);
    const changed = known.draft.merge(data) !== undefined;
    if (changed) {
      known.at = this.#session.context.engine.localTime(at);
      this.#owner?.merged(known);
    }
    const needed = this.#unpushed.has(known) || this.#owner?.isNeeded(known);
    if (emptyOnEngine && known.draft.empty && !needed) this.#forget(known);
    else if (changed && known.keys.size > 0) this.#scheduleSave(known);
    if (changed) this.#owner?.changed();
  }

  #scheduleSave(known: KnownDraft): void {
    this.#unsaved.add(known);
    known.keys.add(this.#key(known));
    if (known.draft.length < SMALL_LENGTH) void this.save();
    else this.#saveTimer.ensure(LARGE_SAVE_MS);
  }

  #forget(known: KnownDraft): void {
    const { replica } = this.#session;
    const removals = [...known.keys].map((key): StoreChange => [key]);
    if (known.movedSource) removals.push(movedSourceRecord(replica, known.draft.id));
    known.movedSource = undefined;
    // If this fails, the copies are empty anyway, and a later window deletes them.
    if (removals.length > 0) replica.store.write(removals, 'lazy').catch(() => {});
    known.keys.clear();
    this.#unsaved.delete(known);
    if (!this.#owner?.isCurrent(known)) this.#known.delete(known.draft.id);
  }

  #key({ draft }: KnownDraft): string {
    return `${this.#session.replica.drafts}${this.#session.context.windowId}/${draft.id}`;
  }
}
