// Sealed pages and long text by hash: from the replica if it has them, and otherwise from the engine, checked.
import { type Clip, hashOf, toText } from '@belay/conversation';
import { type Connection, concat, engineMessages, type Request, refusals } from '@belay/wire';
import type { Replica } from '../replica.ts';

export class Blobs {
  readonly #replica: Replica;
  readonly #connection: () => Connection | undefined;
  readonly #fetching = new Map<string, Promise<Uint8Array>>();

  constructor(replica: Replica, connection: () => Connection | undefined) {
    this.#replica = replica;
    this.#connection = connection;
  }

  get busy(): boolean {
    return this.#fetching.size > 0;
  }

  /** Rejects when it is not here and the engine cannot be reached. */
  async get(hash: string): Promise<Uint8Array> {
    const kept = await this.#replica.shelf.get(this.#replica.blob(hash));
    if (kept) return kept;
    const fetching = this.#fetching.get(hash) ?? this.#fetch(hash).finally(() => this.#fetching.delete(hash));
    this.#fetching.set(hash, fetching);
    return fetching;
  }

  async whole({ text, whole }: Clip): Promise<string> {
    return whole ? toText(await this.get(whole.hash)) : text;
  }

  /** It can always be fetched again, so a disk that refuses it is no trouble. */
  keep(hash: string, bytes: Uint8Array): void {
    this.#replica.shelf.write([[this.#replica.blob(hash), bytes]], 'lazy').catch(() => {});
  }

  async #fetch(hash: string): Promise<Uint8Array> {
    const request: Request = { type: 'blob', conversation: this.#replica.about.conversation, hash };
    const stream = this.#connection()?.open(request);
    if (!stream) throw refusals.offline();
    const chunks: Uint8Array[] = [];
    for await (const message of stream.read(engineMessages)) if (message.type === 'chunk') chunks.push(message.data);
    const bytes = concat(chunks);
    if (hashOf(bytes) !== hash) throw refusals.garbled('a page that does not match its hash');
    this.keep(hash, bytes);
    return bytes;
  }
}
