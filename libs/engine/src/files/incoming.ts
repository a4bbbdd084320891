// Files on their way in, by hash. What has arrived is kept across drops and restarts, until it is whole and checked.
import { createHash, type Hash } from 'node:crypto';
import { createReadStream, readdirSync, rmSync, statSync } from 'node:fs';
import { open } from 'node:fs/promises';
import { join } from 'node:path';
import { Garbage, makeFolder } from '@belay/home';
import { fileRefusals, refusals } from '@belay/wire';

const ABANDONED_MS = 7 * 24 * 60 * 60 * 1000;

export interface Wanted {
  readonly name: string;
  readonly size: number;
  readonly hash: string;
}

/** The file's bytes from `offset` on. */
export type Source = (offset: number) => AsyncIterable<Uint8Array>;

interface Progress {
  readonly hasher: Hash;
  length: number;
}

export class Incoming {
  readonly #folder: string;
  /** So that a resumed file need not be read again. */
  readonly #progress = new Map<string, Progress>();

  constructor(folder: string) {
    this.#folder = folder;
  }

  /** Resolves with the path of the whole file, synced, for the caller to move. One call at a time for a hash. */
  async receive({ name, size, hash }: Wanted, source: Source): Promise<string> {
    this.#forgetAbandoned();
    const path = join(this.#folder, hash);
    const file = await open(path, 'a', 0o600);
    try {
      const progress = await this.#progressOf(hash, path, (await file.stat()).size);
      if (progress.length < size) {
        const garbage = new Garbage();
        for await (const chunk of source(progress.length)) {
          if (progress.length + chunk.length > size) throw refusals.garbled('more of a file than its size');
          const writing = file.writeFile(chunk);
          progress.hasher.update(chunk);
          progress.length += chunk.length;
          await writing;
          garbage.moved(chunk.length);
          if (progress.length === size) break;
        }
        if (progress.length < size) throw refusals.closed();
      }
      this.#progress.delete(hash);
      if (progress.length !== size || progress.hasher.digest('hex') !== hash) {
        rmSync(path, { force: true });
        throw fileRefusals.damaged(name);
      }
      await file.sync();
      return path;
    } finally {
      await file.close();
    }
  }

  async #progressOf(hash: string, path: string, length: number): Promise<Progress> {
    const known = this.#progress.get(hash);
    if (known?.length === length) return known;
    const progress: Progress = { hasher: createHash('sha256'), length };
    if (length > 0) for await (const chunk of createReadStream(path)) progress.hasher.update(chunk);
    this.#progress.set(hash, progress);
    return progress;
  }

  #forgetAbandoned(): void {
    for (const hash of readdirSync(makeFolder(this.#folder))) {
      const path = join(this.#folder, hash);
      if (Date.now() - (statSync(path, { throwIfNoEntry: false })?.mtimeMs ?? 0) < ABANDONED_MS) continue;
      rmSync(path, { force: true });
      this.#progress.delete(hash);
    }
  }
}
