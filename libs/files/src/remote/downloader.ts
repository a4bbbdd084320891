// Downloads remote files into the cache, transferring only the bytes that the cache lacks.
import { join } from 'node:path';
import type { RemoteFiles } from '@belay/client';
import { diskRefusal } from '@belay/home';
import { type Found, Refusal } from '@belay/wire';
import { type CachedFile, FileCache } from './file-cache.ts';
import { PartialDownload } from './partial-download.ts';

export class Downloader {
  readonly cache: FileCache;
  readonly #folder: string;
  readonly #remote: RemoteFiles;
  readonly #fetching = new Map<string, Promise<unknown>>();
  readonly #downloads = new Map<string, PartialDownload>();

  constructor(folder: string, remote: RemoteFiles) {
    this.cache = new FileCache(folder, remote.machine);
    this.#folder = folder;
    this.#remote = remote;
  }

  /** Fetches of one path run in sequence. A later one asks the engine again, since the file may have changed. */
  fetch(found: Found): Promise<CachedFile> {
    const { path } = found;
    const fetching = Promise.resolve(this.#fetching.get(path))
      .then(() => this.#fetch(found))
      .catch((error: unknown) => Promise.reject(diskRefusal(this.#folder, error)));
    const settled: Promise<unknown> = fetching
      .catch(() => {})
      .then(() => this.#fetching.get(path) === settled && this.#fetching.delete(path));
    this.#fetching.set(path, settled);
    return fetching;
  }

  /** The number of bytes received so far, or undefined if the file is not being downloaded. */
  receivedBytes({ path }: Found): number | undefined {
    return this.#downloads.get(path)?.size;
  }

  async #fetch(wanted: Found): Promise<CachedFile> {
    const name = `${this.#remote.machine}:${wanted.path}`;
    const download = await PartialDownload.open(join(this.#folder, '.arriving'), name, this.cache.findSimilar(wanted));
    let interrupted = false;
    this.#downloads.set(wanted.path, download);
    try {
      const found = await this.#remote.download(wanted.path, download);
      return this.cache.add(found, download.path, download.downloadedPrefix());
    } catch (error) {
      interrupted = error instanceof Refusal && error.code === 'far-unreachable';
      throw error;
    } finally {
      this.#downloads.delete(wanted.path);
      await download.close({ keep: interrupted });
    }
  }
}
