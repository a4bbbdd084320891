// Downloads remote files into the cache, transferring only the bytes that the cache lacks.
import { join } from 'node:path';
import type { FarFiles } from '@belay/client';
import { diskRefusal } from '@belay/home';
import { type Found, Refusal } from '@belay/wire';
import { Copies, type Copy } from './file-cache.ts';
import { Arrival } from './partial-download.ts';

export class Cache {
  readonly copies: Copies;
  readonly #folder: string;
  readonly #far: FarFiles;
  readonly #fetching = new Map<string, Promise<unknown>>();
  readonly #arrivals = new Map<string, Arrival>();

  constructor(folder: string, far: FarFiles) {
    this.copies = new Copies(folder, far.machine);
    this.#folder = folder;
    this.#far = far;
  }

  /** Fetches of one path run in sequence. A later one asks the engine again, since the file may have changed. */
  fetch(found: Found): Promise<Copy> {
    const { path } = found;
    const fetching = Promise.resolve(this.#fetching.get(path))
      .then(() => this.#fetch(found))
      .catch((error: unknown) => Promise.reject(diskRefusal(this.#folder, error)));
    const over: Promise<unknown> = fetching
      .catch(() => {})
      .then(() => this.#fetching.get(path) === over && this.#fetching.delete(path));
    this.#fetching.set(path, over);
    return fetching;
  }

  /** The number of bytes received so far, or undefined if the file is not being downloaded. */
  arrived({ path }: Found): number | undefined {
    return this.#arrivals.get(path)?.size;
  }

  async #fetch(wanted: Found): Promise<Copy> {
    const name = `${this.#far.machine}:${wanted.path}`;
    const arrival = await Arrival.begin(join(this.#folder, '.arriving'), name, this.copies.like(wanted));
    let cutOff = false;
    this.#arrivals.set(wanted.path, arrival);
    try {
      const found = await this.#far.download(wanted.path, arrival);
      return this.copies.keep(found, arrival.path, arrival.held());
    } catch (error) {
      cutOff = error instanceof Refusal && error.code === 'far-unreachable';
      throw error;
    } finally {
      this.#arrivals.delete(wanted.path);
      await arrival.end(cutOff ? 'may follow' : 'none');
    }
  }
}
