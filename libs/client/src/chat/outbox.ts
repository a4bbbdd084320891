// What this device has yet to deliver to one conversation. Any of its windows delivers all of it, in order.
import { type ControlRequest, requestSchema } from '@belay/conversation';
import { Alarm, type Clock, type EngineMessage, refusals } from '@belay/wire';
import * as z from 'zod/mini';
import type { DeviceStore, StoreChange } from '../device-store.ts';
import { decodeRecord, encodeRecord, type Replica } from '../replica.ts';

const RETRY_MS = 2_000;
const BATCH_LENGTH = 1024 * 1024;
const PLACE_DIGITS = 12;

const recordSchema = z.object({ place: z.int(), window: z.string(), at: z.number(), request: requestSchema });

export interface Unsent extends z.infer<typeof recordSchema> {
  readonly key: string;
}

export type Ack = EngineMessage<'ack'>;

export interface OutboxListener {
  /** The pairing that a request made now is made under. */
  pairing(): Promise<number | undefined>;
  /** False while the engine lacks one of its files. */
  ready(message: ControlRequest): boolean;
  /** It has left the outbox for good, but for what `successor` carries on. */
  gone(request: ControlRequest, successor?: ControlRequest): void;
  /** False when there is no connection to put them on. */
  deliver(requests: readonly ControlRequest[]): boolean;
  /** The engine did not do it. Returns what to store as it leaves the outbox, or nothing to leave it for another. */
  bounced(item: Unsent, ack: Ack): Promise<readonly StoreChange[] | undefined>;
  trouble(sentence: string, request: string): void;
  changed(): void;
}

export async function listUnsent(shelf: DeviceStore, prefix: string): Promise<Unsent[]> {
  return (await shelf.list(prefix)).map(([key, bytes]) => ({ key, ...decodeRecord(recordSchema, bytes) }));
}

export class Outbox {
  readonly #replica: Replica;
  readonly #window: string;
  readonly #clock: Clock;
  readonly #listener: OutboxListener;
  readonly #retry: Alarm;
  readonly #inFlight = new Set<string>();
  /** Those that the engine has asked to have again later. */
  readonly #putOff = new Set<string>();
  /** Those that the engine has dealt with, and that may still be on the shelf. */
  readonly #settled = new Set<string>();
  #stored: Unsent[] = [];
  /** Stops and answers that a full disk would not take. They go all the same. */
  #unstored: Unsent[] = [];
  #work: Promise<unknown> = Promise.resolve();

  constructor(replica: Replica, window: string, clock: Clock, listener: OutboxListener) {
    this.#replica = replica;
    this.#window = window;
    this.#clock = clock;
    this.#listener = listener;
    this.#retry = new Alarm(clock, () => {
      this.#putOff.clear();
      this.#flush();
    });
  }

  get requests(): ControlRequest[] {
    const items = [...this.#stored, ...this.#unstored];
    return items.map((item) => item.request).filter(({ id }) => !this.#settled.has(id));
  }

  get awaitsAck(): boolean {
    return this.#inFlight.size > 0;
  }

  /** Reads what this device's other windows have left, and puts everything back on a fresh generation. */
  restart(): Promise<void> {
    return this.#inTurn(() => {
      this.#inFlight.clear();
      this.#putOff.clear();
      return this.#read();
    });
  }

  /** Stores the request and `alongside` in one transaction. An edit takes the place of what it replaces. */
  put(asked: ControlRequest, alongside: readonly StoreChange[] = []): Promise<void> {
    return this.#inTurn(async () => {
      const request = { ...asked, pairing: await this.#listener.pairing() };
      // Every later window has to be able to read it back.
      if (!requestSchema.safeParse(request).success) throw refusals.badRequest();
      await this.#read();
      const retired = this.#stored.filter((item) => retires(request).includes(item.request.id));
      const place = retired[0]?.place ?? (this.#stored.at(-1)?.place ?? 0) + 1;
      const key = `${this.#replica.outbox}${String(place).padStart(PLACE_DIGITS, '0')}-${request.id}`;
      const record = { place, window: this.#window, at: this.#clock.now(), request };
      const removals = retired.map((item): StoreChange => [item.key]);
      try {
        await this.#replica.shelf.write([[key, encodeRecord(record)], ...removals, ...alongside], 'synced');
        for (const item of retired) this.#listener.gone(item.request, request);
      } catch (error) {
        if (request.kind === 'message' || request.kind === 'withdraw') throw error;
        this.#unstored.push({ key, ...record });
      }
      await this.#read();
    });
  }

  acknowledged(ack: Ack): Promise<void> {
    return this.#inTurn(async () => {
      this.#inFlight.delete(ack.id);
      const item = [...this.#stored, ...this.#unstored].find(({ request }) => request.id === ack.id);
      if (ack.outcome === 'retry') {
        this.#putOff.add(ack.id);
        this.#retry.ensure(RETRY_MS);
        this.#listener.trouble(ack.sentence ?? '', ack.id);
      } else if (item && !this.#settled.has(ack.id)) {
        const alongside = ack.outcome === 'done' ? [] : await this.#listener.bounced(item, ack);
        this.#settled.add(ack.id);
        this.#unstored = this.#unstored.filter((each) => each !== item);
        if (alongside) await this.#replica.shelf.write([[item.key], ...alongside], 'lazy');
        if (ack.outcome === 'done') this.#listener.gone(item.request);
      }
    });
  }

  /** Delivers whatever has become ready. */
  wake(): void {
    void this.#inTurn(async () => {});
  }

  /** Resolves when all that was put is on the shelf. */
  async stored(): Promise<void> {
    await this.#work;
  }

  async close(): Promise<void> {
    await this.stored();
    this.#retry.clear();
  }

  async #read(): Promise<void> {
    this.#stored = await listUnsent(this.#replica.shelf, this.#replica.outbox);
    for (const id of this.#settled)
      if (!this.#stored.some(({ request }) => request.id === id)) this.#settled.delete(id);
  }

  /** Messages go one batch at a time, so that none overtakes one that the engine has to put off. */
  #flush(): void {
    const unsent = this.requests.filter(({ id }) => !this.#inFlight.has(id) && !this.#putOff.has(id));
    let room = this.#inFlight.size + this.#putOff.size > 0 ? 0 : BATCH_LENGTH;
    const batch = unsent.filter((request) => {
      if (request.kind !== 'message') return true;
      const fits = room > 0 && this.#listener.ready(request);
      room = fits ? room - request.text.length : 0;
      return fits;
    });
    // A hold goes ahead of its message, which could otherwise start as it arrives.
    batch.sort((a, b) => Number(b.kind === 'hold') - Number(a.kind === 'hold'));
    if (batch.length > 0 && this.#listener.deliver(batch)) for (const { id } of batch) this.#inFlight.add(id);
    this.#listener.changed();
  }

  #inTurn(work: () => Promise<void>): Promise<void> {
    const done = this.#work.then(work).finally(() => this.#flush());
    this.#work = done.catch(() => {});
    return done;
  }
}

/** The messages that this request takes the place of, or withdraws. */
export function retires(request: ControlRequest): readonly string[] {
  if (request.kind === 'withdraw') return request.messages;
  return request.kind === 'message' ? (request.replaces ?? []) : [];
}
