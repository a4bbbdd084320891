// Reads and writes a large file a piece at a time, in little memory.
import { createHash } from 'node:crypto';
import type { FileHandle } from 'node:fs/promises';
import { Garbage } from './garbage.ts';

const PIECE_BYTES = 512 * 1024;
const FLUSH_BYTES = 16 * 1024 * 1024;

/** A piece is overwritten once the next is asked for. The file may end before `end`. */
export async function* piecesOf(
  file: FileHandle,
  start = 0,
  end: number = Number.POSITIVE_INFINITY,
): AsyncGenerator<Uint8Array> {
  const buffer = Buffer.allocUnsafe(Math.max(0, Math.min(PIECE_BYTES, end - start)));
  const garbage = new Garbage();
  for (let position = start; position < end; ) {
    const { bytesRead } = await file.read(buffer, 0, Math.min(buffer.length, end - position), position);
    if (bytesRead === 0) return;
    position += bytesRead;
    garbage.moved(bytesRead);
    yield buffer.subarray(0, bytesRead);
  }
}

/** The size and hash of a file that is being written. */
export class Tally {
  readonly #hasher = createHash('sha256');
  readonly #garbage = new Garbage();
  #size = 0;
  #flushed = 0;
  #flushing: Promise<void> | undefined;

  /** Starts from what the file holds. */
  static async of(file: FileHandle): Promise<Tally> {
    const tally = new Tally();
    for await (const piece of piecesOf(file)) tally.#count(piece);
    return tally;
  }

  get size(): number {
    return this.#size;
  }

  get hash(): string {
    return this.#hasher.copy().digest('hex');
  }

  async append(file: FileHandle, piece: Uint8Array): Promise<void> {
    const writing = file.writeFile(piece);
    this.#count(piece);
    await writing;
    this.#garbage.moved(piece.length);
  }

  /** As `append`, for a file that will be synced: the disk works meanwhile, so that `sync` has little left to wait for. */
  async appendLasting(file: FileHandle, piece: Uint8Array): Promise<void> {
    await this.append(file, piece);
    if (this.#flushing || this.#size - this.#flushed < FLUSH_BYTES) return;
    this.#flushed = this.#size;
    this.#flushing = file.datasync().then(() => {
      this.#flushing = undefined;
    });
    // A disk reports a failure only once, so this one is kept for `sync`.
    this.#flushing.catch(() => {});
  }

  async sync(file: FileHandle): Promise<void> {
    await this.#flushing;
    await file.sync();
  }

  #count(piece: Uint8Array): void {
    this.#hasher.update(piece);
    this.#size += piece.length;
  }
}
