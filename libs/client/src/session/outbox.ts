// The requests that this device has yet to deliver to one conversation. Any of its windows delivers them all, in order.
import { type ControlRequest, requestSchema } from '@belay/conversation';
import {
  Alarm,
  type Connection,
  type EngineMessage,
  messageOf,
  refusals,
  SerialQueue,
  sandboxRefusals,
} from '@belay/wire';
import * as z from 'zod/mini';
import { UploadQueue } from '../attachments/upload-queue.ts';
import type { DeviceStore, StoreChange } from '../device/device-store.ts';
import { loadPairing } from '../device/last-pairing.ts';
import { decodeRecord, encodeRecord, OUTBOXES, type Replica } from '../device/replica-keys.ts';
import type { SessionContext } from './session-context.ts';

const RETRY_MS = 2_000;
const BATCH_LENGTH = 1024 * 1024;
const POSITION_DIGITS = 12;

/** `place` is the request's position in the outbox. `at` orders it among those that wait for another engine. */
const recordSchema = z.object({ place: z.int(), window: z.string(), at: z.number(), request: requestSchema });

export interface Unsent extends z.infer<typeof recordSchema> {
  readonly key: string;
}

export type Ack = EngineMessage<'ack'>;

interface OutboxListener {
  /** Undefined until the session has joined the conversation. */
  connection(): Connection | undefined;
  /** Takes over what the device holds for the conversation's earlier engines. Resolves with whether there was any. */
  collect(): Promise<boolean>;
  /** Sends the requests. Returns false if there is no connection. */
  deliver(requests: readonly ControlRequest[]): boolean;
  /**
   * The engine did not carry out the request. Returns the changes to store atomically with its removal, or undefined to
   * leave it stored for another window to handle.
   */
  rejected(item: Unsent, ack: Ack): Promise<readonly StoreChange[] | undefined>;
  trouble(sentence: string, request?: string): void;
  changed(): void;
}

export async function listUnsent(store: DeviceStore, prefix: string): Promise<Unsent[]> {
  return (await store.list(prefix)).map(([key, bytes]) => ({ key, ...decodeRecord(recordSchema, bytes) }));
}

/** Lists what waits for the same conversation at other engines, which it has moved from or to. */
export async function listUnsentElsewhere({ store, about }: Replica): Promise<(Unsent & { engine: string })[]> {
  return (await store.list(OUTBOXES)).flatMap(([key, bytes]) => {
    const [, engine = '', conversation] = key.split('/');
    if (engine === about.engine || conversation !== about.conversation) return [];
    return { key, engine, ...decodeRecord(recordSchema, bytes) };
  });
}

export function outboxRecord({ outbox }: Replica, { place, window, at, request }: Omit<Unsent, 'key'>): StoreChange {
  const key = `${outbox}${String(place).padStart(POSITION_DIGITS, '0')}-${request.id}`;
  return [key, encodeRecord({ place, window, at, request })];
}

export class Outbox {
  readonly uploads: UploadQueue;
  readonly #replica: Replica;
  readonly #context: SessionContext;
  readonly #listener: OutboxListener;
  readonly #retry: Alarm;
  readonly #queue = new SerialQueue();
  readonly #inFlight = new Set<string>();
  /** The ids of the requests that the engine asked to have resent later. */
  readonly #deferred = new Set<string>();
  /** The ids of the requests that the engine has answered, and that may still be in the store. */
  readonly #settled = new Set<string>();
  #stored: Unsent[] = [];
  /** Requests, such as stops and answers, that could not be stored because the disk is full. They are sent anyway. */
  #unstored: Unsent[] = [];
  #used = false;
  /** Set while earlier messages could not be collected, which later ones must not overtake. */
  #isBehind = false;

  constructor(replica: Replica, context: SessionContext, listener: OutboxListener) {
    const { clock, files } = context;
    this.#replica = replica;
    this.#context = context;
    this.#listener = listener;
    this.uploads = new UploadQueue({
      ...listener,
      clock,
      files,
      conversation: replica.about.conversation,
      unsent: () => this.requests,
      flush: () => void this.#enqueue(async () => {}),
      refused: (id, sentence) => this.acknowledged({ type: 'ack', id, outcome: 'refused', sentence }),
    });
    this.#retry = new Alarm(clock, () => {
      this.#deferred.clear();
      if (this.#isBehind) void this.#enqueue(async () => {});
      else this.#flush();
    });
  }

  get requests(): ControlRequest[] {
    const items = [...this.#stored, ...this.#unstored];
    return items.map((item) => item.request).filter(({ id }) => !this.#settled.has(id));
  }

  /** Whether a request or an upload awaits the engine's reply. */
  get busy(): boolean {
    return this.#inFlight.size > 0 || this.uploads.busy;
  }

  /** Whether this window has put anything in. */
  get used(): boolean {
    return this.#used;
  }

  /** Rereads the store, which other windows also write, and resends everything. Call after each join. */
  resendAll(): Promise<void> {
    return this.#enqueue(() => {
      this.#inFlight.clear();
      this.#deferred.clear();
      return this.#read();
    });
  }

  /** Stores the request and `alongside` in one transaction. An edit keeps the position of the message it replaces. */
  put(given: ControlRequest, alongside: readonly StoreChange[] = []): Promise<void> {
    const { engine, windowId, clock } = this.#context;
    const { store, about } = this.#replica;
    this.#used = true;
    return this.#enqueue(async () => {
      const request = {
        ...given,
        pairing: engine.greeting?.welcome.pairing ?? (await loadPairing(store, about.engine)),
      };
      // Every later window must be able to parse the stored record.
      if (!requestSchema.safeParse(request).success) throw refusals.badRequest();
      const elsewhere = await listUnsentElsewhere(this.#replica);
      // Nothing else is awaited between this and the write, or another window could take the same place meanwhile.
      await this.#read();
      const replaced = this.#stored.filter((item) => replacedBy(request).includes(item.request.id));
      const original = replaced[0]?.request;
      // An edit must run in the mode that its message asked for.
      if (request.kind === 'message' && original?.kind === 'message' && original.mode) request.mode ??= original.mode;
      const place = replaced[0]?.place ?? (this.#stored.at(-1)?.place ?? 0) + 1;
      const waiting = [...this.#stored, ...elsewhere];
      const at = replaced[0]?.at ?? waiting.reduce((time, item) => Math.max(time, item.at + 1), clock.now());
      const record = { place, window: windowId, at, request };
      const change = outboxRecord(this.#replica, record);
      const removals = replaced.map((item): StoreChange => [item.key]);
      try {
        await store.write([change, ...removals, ...alongside], 'synced');
        for (const item of replaced) this.uploads.release(item.request, request);
      } catch (error) {
        if (request.kind === 'message' || request.kind === 'withdraw') throw error;
        this.#unstored.push({ key: change[0], ...record });
      }
      await this.#read();
    });
  }

  acknowledged(ack: Ack): void {
    if (ack.outcome === 'retry') this.uploads.forgetUploaded();
    this.#enqueue(() => this.#settle(ack)).catch((error: unknown) => this.#listener.trouble(messageOf(error)));
  }

  /** Resolves when every earlier `put` has been stored. */
  stored(): Promise<void> {
    return this.#queue.idle();
  }

  async close(): Promise<void> {
    await this.stored();
    this.#retry.clear();
  }

  async #settle(ack: Ack): Promise<void> {
    this.#inFlight.delete(ack.id);
    const item = [...this.#stored, ...this.#unstored].find(({ request }) => request.id === ack.id);
    // The request stays stored, for `forwardInput` to hand to the conversation's new engine.
    if (ack.outcome === 'moved') this.#deferred.add(ack.id);
    else if (ack.outcome === 'retry') {
      this.#deferred.add(ack.id);
      this.#retry.ensure(RETRY_MS);
      // A move's pause is nothing wrong with the request, which then runs here or at the target.
      this.#listener.trouble(ack.sentence ?? '', ack.code === 'moving' ? undefined : ack.id);
    } else if (item && !this.#settled.has(ack.id)) {
      const alongside = ack.outcome === 'done' ? [] : await this.#listener.rejected(item, ack);
      this.#settled.add(ack.id);
      this.#unstored = this.#unstored.filter((each) => each !== item);
      if (alongside) await this.#replica.store.write([[item.key], ...alongside], 'lazy');
      if (ack.outcome === 'done') this.uploads.release(item.request);
    }
  }

  async #read(): Promise<void> {
    this.#stored = await listUnsent(this.#replica.store, this.#replica.outbox);
    for (const id of this.#settled)
      if (!this.#stored.some(({ request }) => request.id === id)) this.#settled.delete(id);
  }

  /** Messages go one batch at a time, so that a later message cannot overtake one that the engine defers. */
  #flush(): void {
    const unsent = this.requests.filter(({ id }) => !this.#inFlight.has(id) && !this.#deferred.has(id));
    let room = this.#isBehind || this.#inFlight.size + this.#deferred.size > 0 ? 0 : BATCH_LENGTH;
    const batch = unsent.filter((request) => {
      if (request.kind !== 'message') return true;
      const fits = room > 0 && !this.#refuseIfModeIgnored(request) && this.uploads.ready(request);
      room = fits ? room - request.text.length : 0;
      return fits;
    });
    // A hold goes ahead of its message, which could otherwise start as soon as it arrives.
    batch.sort((a, b) => Number(b.kind === 'hold') - Number(a.kind === 'hold'));
    if (batch.length > 0) this.#context.engine.ping();
    if (batch.length > 0 && this.#listener.deliver(batch)) for (const { id } of batch) this.#inFlight.add(id);
    this.#listener.changed();
  }

  /** An older engine would run the message in whatever mode it has, so it is never sent there (X5). */
  #refuseIfModeIgnored({ id, mode }: ControlRequest<'message'>): boolean {
    if (!mode || !this.#listener.connection() || this.#context.engine.greeting?.welcome.checksModes) return false;
    this.#inFlight.add(id);
    this.acknowledged({ type: 'ack', id, outcome: 'refused', sentence: sandboxRefusals.noModes().message });
    return true;
  }

  #enqueue(work: () => Promise<void>): Promise<void> {
    return this.#queue.run(() => work().finally(() => this.#collectAndFlush()));
  }

  /** Another window may still be at an engine that the conversation has left, and what it sent earlier goes first (C5). */
  async #collectAndFlush(): Promise<void> {
    try {
      if (this.requests.length > 0 && (await this.#listener.collect())) await this.#read();
      this.#isBehind = false;
    } catch (error) {
      if (!this.#isBehind) this.#listener.trouble(messageOf(error));
      this.#isBehind = true;
      this.#retry.ensure(RETRY_MS);
    }
    this.#flush();
  }
}

/** The ids of the messages that this request replaces or withdraws. */
export function replacedBy(request: ControlRequest): readonly string[] {
  if (request.kind === 'withdraw') return request.messages;
  return request.kind === 'message' ? (request.replaces ?? []) : [];
}
