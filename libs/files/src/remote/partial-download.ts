// The temporary file of a download. If the download is interrupted, a later connection or window resumes from it.
import { hash } from 'node:crypto';
import { readdirSync, renameSync, rmSync, statSync } from 'node:fs';
import { type FileHandle, open } from 'node:fs/promises';
import { join } from 'node:path';
import type { Sink } from '@belay/client';
import { codeOf, makeFolder, RunningHash, readChunks } from '@belay/home';
import type { Found, Prefix } from '@belay/wire';
import type { CachedFile } from './file-cache.ts';

const ABANDONED_MS = 24 * 60 * 60 * 1000;

export class PartialDownload implements Sink {
  readonly #path: string;
  readonly #file: FileHandle;
  /** An older cached copy, which serves as the content unless the engine reports that the file grew or changed. */
  #cached: CachedFile | undefined;
  #writer: RunningHash;

  /** A process must have at most one download open for each `name`. */
  static async open(folder: string, name: string, cached: CachedFile | undefined): Promise<PartialDownload> {
    const key = hash('sha256', name);
    const path = join(makeFolder(folder), `${key}.${process.pid}`);
    adoptPartialFile(folder, key, path);
    const file = await open(path, 'a+', 0o600);
    return new PartialDownload(path, file, await RunningHash.of(file), cached);
  }

  private constructor(path: string, file: FileHandle, writer: RunningHash, cached: CachedFile | undefined) {
    this.#path = path;
    this.#file = file;
    this.#writer = writer;
    this.#cached = writer.size === 0 ? cached : undefined;
  }

  /** The path of the file that holds the bytes received so far. */
  get path(): string {
    return this.#cached?.path ?? this.#path;
  }

  get size(): number {
    return (this.#cached ?? this.#writer).size;
  }

  downloadedPrefix(): Prefix {
    return { size: this.size, hash: (this.#cached ?? this.#writer).hash };
  }

  async begin({ size }: Found, offset: number): Promise<void> {
    const cached = this.#cached;
    if (offset === 0) {
      await this.#file.truncate(0);
      this.#cached = undefined;
      this.#writer = new RunningHash();
    } else if (cached && offset < size) {
      this.#cached = undefined;
      const from = await open(cached.path);
      try {
        for await (const chunk of readChunks(from)) await this.write(chunk);
      } finally {
        await from.close();
      }
    }
  }

  write(data: Uint8Array): Promise<void> {
    return this.#writer.append(this.#file, data);
  }

  /** With `keep`, the bytes received so far stay on disk so that the download can be resumed. */
  async close({ keep }: { readonly keep: boolean }): Promise<void> {
    await this.#file.close();
    if (!keep || this.#writer.size === 0) rmSync(this.#path, { force: true });
  }
}

/** Takes over a partial download of this file from a window that has exited, and deletes abandoned ones. */
function adoptPartialFile(folder: string, key: string, ownPath: string): void {
  for (const name of readdirSync(folder)) {
    const [fileKey, pid] = name.split('.');
    const path = join(folder, name);
    try {
      const { mtimeMs, nlink } = statSync(path);
      // A file with a second hard link is already in the cache, and must not be written to.
      if (Date.now() - mtimeMs > ABANDONED_MS || nlink > 1) rmSync(path);
      else if (fileKey === key && !isRunning(Number(pid))) renameSync(path, ownPath);
    } catch (error) {
      if (codeOf(error) !== 'ENOENT') throw error;
    }
  }
}

function isRunning(pid: number): boolean {
  try {
    return process.kill(pid, 0);
  } catch {
    return false;
  }
}
