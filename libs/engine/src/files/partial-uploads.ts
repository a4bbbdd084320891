// Keeps partly uploaded files by hash, so that an upload resumes after a disconnect or a restart.
import { readdirSync, rmSync, statSync } from 'node:fs';
import { open } from 'node:fs/promises';
import { join } from 'node:path';
import { makeFolder, RunningHash } from '@belay/home';
import { fileRefusals, refusals } from '@belay/wire';

const ABANDONED_MS = 7 * 24 * 60 * 60 * 1000;

export interface UploadInfo {
  readonly name: string;
  readonly size: number;
  readonly hash: string;
  /** The file is the archive of a folder. */
  readonly folder?: boolean;
}

/** Reads the file's bytes from `offset` on. */
export type ReadBytes = (offset: number) => AsyncIterable<Uint8Array>;

export class PartialUploads {
  readonly #folder: string;
  readonly #expires: boolean;
  /** The running hash of each partial file, so that resuming does not have to read the file again. */
  readonly #progress = new Map<string, RunningHash>();

  /** With `expires: false`, the caller deletes what has been abandoned. */
  constructor(folder: string, { expires = true } = {}) {
    this.#expires = expires;
    this.#folder = folder;
  }

  /** Resolves with the path of the verified, synced file, which the caller must move. One call per hash at a time. */
  async receive({ name, size, hash }: UploadInfo, read: ReadBytes): Promise<string> {
    if (this.#expires) this.#deleteAbandoned();
    const path = join(makeFolder(this.#folder), hash);
    const file = await open(path, 'a+', 0o600);
    try {
      const known = this.#progress.get(hash);
      const tally = known?.size === (await file.stat()).size ? known : await RunningHash.of(file);
      this.#progress.set(hash, tally);
      if (tally.size < size) {
        for await (const chunk of read(tally.size)) {
          if (tally.size + chunk.length > size) throw refusals.garbled('more of a file than its size');
          await tally.appendDurably(file, chunk);
          if (tally.size === size) break;
        }
        if (tally.size < size) throw refusals.closed();
      }
      this.#progress.delete(hash);
      if (tally.size !== size || tally.hash !== hash) {
        rmSync(path, { force: true });
        throw fileRefusals.damaged(name);
      }
      await tally.sync(file);
      return path;
    } finally {
      await file.close();
    }
  }

  #deleteAbandoned(): void {
    for (const hash of readdirSync(makeFolder(this.#folder))) {
      const path = join(this.#folder, hash);
      if (Date.now() - (statSync(path, { throwIfNoEntry: false })?.mtimeMs ?? 0) < ABANDONED_MS) continue;
      rmSync(path, { force: true });
      this.#progress.delete(hash);
    }
  }
}
