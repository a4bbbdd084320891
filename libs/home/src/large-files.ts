// Reads and writes large files in chunks, using little memory.
import { createHash } from 'node:crypto';
import type { FileHandle } from 'node:fs/promises';
import { BufferCollector } from './v8-flags.ts';

const CHUNK_BYTES = 512 * 1024;
const FLUSH_BYTES = 16 * 1024 * 1024;

/** Each chunk is overwritten when the next is requested. Reading stops early if the file ends before `end`. */
export async function* readChunks(
  file: FileHandle,
  start = 0,
  end: number = Number.POSITIVE_INFINITY,
): AsyncGenerator<Uint8Array> {
  const buffer = Buffer.allocUnsafe(Math.max(0, Math.min(CHUNK_BYTES, end - start)));
  const garbage = new BufferCollector();
  for (let position = start; position < end; ) {
    const { bytesRead } = await file.read(buffer, 0, Math.min(buffer.length, end - position), position);
    if (bytesRead === 0) return;
    position += bytesRead;
    garbage.moved(bytesRead);
    yield buffer.subarray(0, bytesRead);
  }
}

/** Appends to a file, and tracks its size and SHA-256 hash. */
export class RunningHash {
  readonly #hasher = createHash('sha256');
  readonly #garbage = new BufferCollector();
  #size = 0;
  #flushed = 0;
  #flushing: Promise<void> | undefined;

  /** Creates a writer that starts from the file's existing content. */
  static async of(file: FileHandle): Promise<RunningHash> {
    const writer = new RunningHash();
    for await (const chunk of readChunks(file)) writer.#track(chunk);
    return writer;
  }

  get size(): number {
    return this.#size;
  }

  get hash(): string {
    return this.#hasher.copy().digest('hex');
  }

  async append(file: FileHandle, chunk: Uint8Array): Promise<void> {
    const writing = file.writeFile(chunk);
    this.#track(chunk);
    await writing;
    this.#garbage.moved(chunk.length);
  }

  /** Like `append`, but also flushes to disk in the background, so that the final `sync` is quick. */
  async appendDurably(file: FileHandle, chunk: Uint8Array): Promise<void> {
    await this.append(file, chunk);
    if (this.#flushing || this.#size - this.#flushed < FLUSH_BYTES) return;
    this.#flushed = this.#size;
    this.#flushing = file.datasync().then(() => {
      this.#flushing = undefined;
    });
    // The kernel reports a write error only once, so the rejected promise is kept for `sync` to throw.
    this.#flushing.catch(() => {});
  }

  async sync(file: FileHandle): Promise<void> {
    await this.#flushing;
    await file.sync();
  }

  #track(chunk: Uint8Array): void {
    this.#hasher.update(chunk);
    this.#size += chunk.length;
  }
}
