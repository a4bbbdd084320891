// Holds copies of attached files until they have been uploaded to the engine.
import { constants, existsSync, promises as fs, readdirSync, rmSync, statSync } from 'node:fs';
import { join } from 'node:path';
import type { PickedFile } from '@belay/client';
import { type Captured, MAX_FILE_BYTES, newId } from '@belay/conversation';
import { diskRefusal, makeFolder, RunningHash, readChunks, syncPath } from '@belay/home';
import { fileRefusals } from '@belay/wire';
import { unreadableRefusal } from './pick-files.ts';

/** A newer file may belong to a message that another window is still adding to the outbox. */
const MIN_UNUSED_AGE_MS = 24 * 60 * 60 * 1000;

export class UploadSpool {
  readonly #folder: string;

  constructor(folder: string) {
    this.#folder = folder;
  }

  async capture({ source, name }: PickedFile): Promise<Captured> {
    // The file may have become a FIFO since it was picked, and a blocking open would then never return.
    const from = await fs.open(source, constants.O_RDONLY | constants.O_NONBLOCK).catch((error: unknown) => {
      throw unreadableRefusal(source, error);
    });
    try {
      if (!(await from.stat()).isFile()) throw fileRefusals.special(source);
      return await this.storeStream(name, readChunks(from));
    } finally {
      await from.close();
    }
  }

  /** Stores a stream of bytes as a copy that is synced to disk. */
  async storeStream(name: string, chunks: AsyncIterable<Uint8Array>): Promise<Captured> {
    const copy = newId();
    try {
      return { name, copy, ...(await this.#copy(chunks, name, copy)) };
    } catch (error) {
      this.release(copy);
      throw diskRefusal(this.#folder, error);
    }
  }

  /** Writes bytes, such as a clipboard image, to a new file and returns its path. */
  async storeBytes(bytes: Uint8Array): Promise<string> {
    const path = join(makeFolder(this.#folder), newId());
    await fs.writeFile(path, bytes, { mode: 0o600 }).catch((error: unknown) => {
      throw diskRefusal(this.#folder, error);
    });
    return path;
  }

  async *read(copy: string, offset: number): AsyncGenerator<Uint8Array> {
    const file = await fs.open(join(this.#folder, copy));
    try {
      yield* readChunks(file, offset);
    } finally {
      await file.close();
    }
  }

  release(copy: string): void {
    rmSync(join(this.#folder, copy), { force: true });
  }

  /** Deletes old copies that killed windows left behind, unless a draft or an outbox still refers to them. */
  async sweep(isMentioned: (copy: string) => Promise<boolean>): Promise<void> {
    for (const copy of existsSync(this.#folder) ? readdirSync(this.#folder) : []) {
      const age = Date.now() - (statSync(join(this.#folder, copy), { throwIfNoEntry: false })?.mtimeMs ?? 0);
      if (age > MIN_UNUSED_AGE_MS && !(await isMentioned(copy))) this.release(copy);
    }
  }

  async #copy(chunks: AsyncIterable<Uint8Array>, name: string, copy: string): Promise<{ size: number; hash: string }> {
    const to = await fs.open(join(makeFolder(this.#folder), copy), 'wx', 0o600);
    const writer = new RunningHash();
    try {
      for await (const chunk of chunks) {
        if (writer.size + chunk.length > MAX_FILE_BYTES) throw fileRefusals.tooLarge(name);
        await writer.appendDurably(to, chunk);
      }
      await writer.sync(to);
      syncPath(this.#folder);
    } finally {
      await to.close();
    }
    return { size: writer.size, hash: writer.hash };
  }
}
