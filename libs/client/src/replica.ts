// What a device keeps of a conversation, and under which keys. Everything is by engine identity, not by transport.
import { toBytes, toText } from '@belay/conversation';
import * as z from 'zod/mini';
import type { DeviceStore, StoreChange } from './device-store.ts';

const aboutSchema = z.object({
  engine: z.string(),
  machine: z.string(),
  conversation: z.string(),
  workspace: z.string(),
});
/** Which conversation this is, and where it lives. */
export type About = z.infer<typeof aboutSchema>;

export const OUTBOXES = 'outbox/';
export const DRAFTS = 'draft/';
export const TRAYS = 'tray/';

/** Whether any outbox or tray on the device still refers to this copy of a file. */
export async function mentions(shelf: DeviceStore, copy: string): Promise<boolean> {
  const records = [...(await shelf.list(OUTBOXES)), ...(await shelf.list(TRAYS))];
  return records.some(([, record]) => toText(record).includes(copy));
}

export const encodeRecord = (value: unknown): Uint8Array => toBytes(JSON.stringify(value));
export const decodeRecord = <T>(schema: z.ZodMiniType<T>, bytes: Uint8Array): T =>
  schema.parse(JSON.parse(toText(bytes)));

export class Replica {
  readonly shelf: DeviceStore;
  readonly about: About;
  readonly #path: string;

  constructor(shelf: DeviceStore, about: About) {
    this.shelf = shelf;
    this.about = about;
    this.#path = `${about.engine}/${about.conversation}`;
  }

  /** The conversation that was last the latest in `dir`, as reached through `address`. */
  static async latest(shelf: DeviceStore, address: string, dir: string): Promise<Replica | undefined> {
    const bytes = await shelf.get(`latest/${address}/${dir}`);
    return bytes && new Replica(shelf, decodeRecord(aboutSchema, bytes));
  }

  /** The engine that `address` last led to. */
  static async engineAt(shelf: DeviceStore, address: string): Promise<string | undefined> {
    const bytes = await shelf.get(`engine/${address}`);
    return bytes && toText(bytes);
  }

  /** The one conversation of this engine whose id starts so. */
  static async named(shelf: DeviceStore, engine: string, prefix: string): Promise<Replica | undefined> {
    const [first, second] = await shelf.list(`about/${engine}/${prefix}`);
    return first && !second ? new Replica(shelf, decodeRecord(aboutSchema, first[1])) : undefined;
  }

  static async removedFrom(shelf: DeviceStore, engine: string): Promise<Replica[]> {
    const records = await shelf.list(`removed/${engine}/`);
    return records.map(([, record]) => new Replica(shelf, decodeRecord(aboutSchema, record)));
  }

  get outbox(): string {
    return `${OUTBOXES}${this.#path}/`;
  }

  get drafts(): string {
    return `${DRAFTS}${this.#path}/`;
  }

  get trays(): string {
    return `${TRAYS}${this.#path}/`;
  }

  /** What it takes to give back messages that a dead window had not yet put in the outbox. */
  get sending(): string {
    return `sending/${this.#path}/`;
  }

  get withdrawn(): string {
    return `withdrawn/${this.#path}/`;
  }

  get livePage(): string {
    return `live/${this.#path}`;
  }

  /** Set while what a person typed for a removed conversation has yet to be given back. */
  get removed(): string {
    return `removed/${this.#path}`;
  }

  /** The keys of all that can be had from the engine again, as prefixes. */
  get copies(): string[] {
    return [this.livePage, this.blob('')];
  }

  /** The keys of the signposts that lead here. */
  async signpostKeys(): Promise<string[]> {
    const leadsHere = (record: Uint8Array): boolean => {
      const { engine, conversation } = decodeRecord(aboutSchema, record);
      return `${engine}/${conversation}` === this.#path;
    };
    const latest = (await this.shelf.list('latest/')).filter(([, record]) => leadsHere(record));
    return [`about/${this.#path}`, ...latest.map(([key]) => key)];
  }

  blob(hash: string): string {
    return `blob/${this.#path}/${hash}`;
  }

  /** What lets a later window find this conversation with no network. With `dir`, as the latest there. */
  signposts(address: string, dir: string | undefined): StoreChange[] {
    const about = encodeRecord(this.about);
    const latest: StoreChange[] = dir === undefined ? [] : [[`latest/${address}/${dir}`, about]];
    return [[`about/${this.#path}`, about], [`engine/${address}`, toBytes(this.about.engine)], ...latest];
  }
}
