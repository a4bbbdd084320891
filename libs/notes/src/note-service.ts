// The operations on notes for users and agents: saving a note, delivering it, and collecting notes from a peer.
import { randomUUID } from 'node:crypto';
import { EngineConnection } from '@belay/client/connection';
import {
  type Cancel,
  type Connection,
  messageOf,
  NOTE_ID,
  noteMessages,
  noteRefusals,
  type Refusal,
  refusals,
} from '@belay/wire';
import { collectNotes } from './collection.ts';
import { connectOnce } from './connect-once.ts';
import { type Route, type Sent, type StoredNote, toNoteMessage } from './note.ts';
import { type Device, isRevoked, type PeerDirectory, resolvePeer } from './peers.ts';
import type { Page } from './store/database.ts';
import type { NoteStore } from './store/store.ts';

interface NoteDraft {
  readonly to: string;
  readonly data: Uint8Array;
  /** A prefix of a stored note's id, or the full id of a note that this machine may never have seen. */
  readonly replyTo?: string;
  readonly label?: string;
}

export class NoteService {
  readonly store: NoteStore;
  readonly #directory: PeerDirectory;

  constructor(store: NoteStore, directory: PeerDirectory) {
    this.store = store;
    this.#directory = directory;
  }

  /** Resolves a draft's peer and the full id of the note that it replies to. Nothing is stored. */
  address({ to, replyTo }: Omit<NoteDraft, 'data'>): { route: Route; replyTo: string | undefined } {
    const fullId = replyTo?.trim().toLowerCase() ?? '';
    let repliedTo: StoredNote | undefined;
    try {
      repliedTo = replyTo === undefined ? undefined : this.store.find(replyTo);
    } catch (error) {
      if (!NOTE_ID.test(fullId)) throw error;
    }
    const route = resolvePeer(to, this.store, this.#directory, repliedTo);
    return { route, replyTo: repliedTo?.id ?? (fullId || undefined) };
  }

  /** Stores the note in the outbox, synced to disk, without trying to deliver it. */
  save(draft: NoteDraft): Sent {
    const { data, label = this.#directory.label } = draft;
    const { route, replyTo } = this.address(draft);
    return this.store.outbox.add({ id: randomUUID(), label, written: Date.now(), replyTo, data }, route);
  }

  /** Finds a note by a prefix of its id. */
  find(typed: string): StoredNote {
    return this.#withRevocations()(this.store.find(typed));
  }

  thread(note: StoredNote, limit: number): StoredNote[] {
    return this.store.thread(note, limit).map(this.#withRevocations());
  }

  outbox(page: Page): Sent[] {
    return this.store.outbox.list(page).map(this.#withRevocations());
  }

  /** Finds a sent note by a prefix of its id, and changes its recipient if `to` is given. */
  readdressed(typed: string, to: string | undefined): Sent {
    const { outbox } = this.store;
    const { id, replyTo } = outbox.get(this.store.find(typed).id);
    if (to !== undefined) outbox.readdress(id, this.address({ to, replyTo }).route);
    return outbox.get(id);
  }

  /** Tries once to deliver a note that has no receipt. Resolves with the updated note, even after a failure. */
  async attempt({ id, route, receipt }: Sent, signal?: AbortSignal): Promise<Sent> {
    if (!receipt) await this.#deliverBatch(route, [id], signal);
    return this.#withRevocations()(this.store.outbox.get(id));
  }

  /** Makes one delivery attempt for every note without a receipt, using one connection per peer. */
  async attemptAll(): Promise<Sent[]> {
    const { outbox } = this.store;
    const batches = outbox.routes().map((route) => ({ route, ids: outbox.undelivered(route) }));
    await Promise.all(batches.map(({ route, ids }) => this.#deliverBatch(route, ids)));
    return batches.flatMap(({ ids }) => ids.map((id) => outbox.get(id))).map(this.#withRevocations());
  }

  /** Fetches the notes that are waiting for this device on a peer. */
  async collect(from: string, signal?: AbortSignal): Promise<void> {
    const route = this.#resolveDiallable(from);
    await connectOnce(this.#directory, route, signal, (connection, progress) => {
      const stop = this.store.watch(progress);
      return collectNotes(this.store, route, connection).finally(stop);
    });
  }

  /** Like `collect`, but keeps collecting across reconnections until it is cancelled or `failed` is called. */
  async keepCollecting(from: string, failed: (why: unknown) => void): Promise<Cancel> {
    const route = this.#resolveDiallable(from);
    const first = Promise.withResolvers<void>();
    let caughtUp = false;
    const fail = (why: Refusal): void => (caughtUp ? failed(why) : first.reject(why));
    const engine: EngineConnection = new EngineConnection(await this.#directory.reach(route), {
      shouldRetry: () => caughtUp,
      up: ({ connection }) => {
        collectNotes(this.store, route, connection).then(first.resolve, (why) => (why.final || !caughtUp) && fail(why));
      },
      changed: () => engine.state.state === 'ended' && engine.state.why && fail(engine.state.why),
    });
    engine.start();
    await first.promise.catch((why) => {
      engine.close();
      throw why;
    });
    caughtUp = true;
    return () => engine.close();
  }

  /** The result marks notes for revoked devices as failed. That is not stored, since a device may pair again. */
  #withRevocations(): <Note extends StoredNote>(note: Note) => Note {
    let known: readonly Device[] | undefined;
    const devices = (): readonly Device[] => (known ??= this.#directory.devices());
    return (note) =>
      !note.receipt && isRevoked(note.route, devices)
        ? { ...note, failure: noteRefusals.revoked(note.route.name).message }
        : note;
  }

  #resolveDiallable(to: string): Route {
    const { route } = this.address({ to });
    if (route.kind === 'device') throw noteRefusals.cannotDial(route.name);
    return route;
  }

  async #deliverBatch(route: Route, ids: readonly string[], signal?: AbortSignal): Promise<void> {
    if (route.kind === 'device') return;
    const failures = new Map<string, string>();
    try {
      await connectOnce(this.#directory, route, signal, async (connection, progress) => {
        // Waiting notes are collected on the same connection. If that fails, they stay on the peer.
        const collected = collectNotes(this.store, route, connection).catch(() => {});
        for (const [index, id] of ids.entries()) {
          if (index > 0) progress();
          await this.#sendNote(id, connection).catch((error) => failures.set(id, messageOf(error)));
        }
        await collected;
      });
    } catch (error) {
      for (const id of ids) failures.set(id, messageOf(error));
    }
    if (failures.size > 0) this.store.outbox.recordFailures(failures);
  }

  async #sendNote(id: string, connection: Connection): Promise<void> {
    const note = this.store.outbox.get(id);
    for await (const answer of connection.open(toNoteMessage(note)).read(noteMessages)) {
      if (answer.type === 'receipt') return this.store.outbox.recordReceipt(note, answer);
    }
    throw refusals.closed();
  }
}
