// Reads sealed pages and long texts by hash: from the replica if cached, and otherwise from the engine.
import { type Clip, hashOf, toText } from '@belay/conversation';
import { type Connection, concat, engineMessages, type Request, refusals } from '@belay/wire';
import type { Replica } from '../device/replica-keys.ts';

export class BlobCache {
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

  /** Rejects if the blob is not cached and the engine cannot be reached. */
  async get(hash: string): Promise<Uint8Array> {
    const kept = await this.#replica.store.get(this.#replica.blob(hash));
    if (kept) return kept;
    const fetching = this.#fetching.get(hash) ?? this.#fetch(hash).finally(() => this.#fetching.delete(hash));
    this.#fetching.set(hash, fetching);
    return fetching;
  }

  async fullText({ text, whole }: Clip): Promise<string> {
    return whole ? toText(await this.get(whole.hash)) : text;
  }

  /** The full text if it is available, and otherwise the preview. */
  bestText(clip: Clip): Promise<string> {
    return this.fullText(clip).catch(() => clip.text);
  }

  /** A failed write is ignored, because the blob can be fetched again. */
  cache(hash: string, bytes: Uint8Array): void {
    this.#replica.store.write([[this.#replica.blob(hash), bytes]], 'lazy').catch(() => {});
  }

  async #fetch(hash: string): Promise<Uint8Array> {
    const request: Request = { type: 'blob', conversation: this.#replica.about.conversation, hash };
    const stream = this.#connection()?.open(request);
    if (!stream) throw refusals.offline();
    const chunks: Uint8Array[] = [];
    for await (const message of stream.read(engineMessages)) if (message.type === 'chunk') chunks.push(message.data);
    const bytes = concat(chunks);
    if (hashOf(bytes) !== hash) throw refusals.garbled('a page that does not match its hash');
    this.cache(hash, bytes);
    return bytes;
  }
}
