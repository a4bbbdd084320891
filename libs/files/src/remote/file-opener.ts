// Downloads a remote file and opens the cached copy in the user's default application.
import { createReadStream } from 'node:fs';
import { posix } from 'node:path';
import { buffer } from 'node:stream/consumers';
import type { FarFiles } from '@belay/client';
import { type Found, Refusal } from '@belay/wire';
import { display } from './desktop.ts';
import type { Cache } from './downloader.ts';
import type { Copy } from './file-cache.ts';
import { HEAD_BYTES, natureOf } from './file-kind.ts';

export class Opener {
  readonly #far: FarFiles;
  readonly #cache: Cache;
  readonly #environment: NodeJS.ProcessEnv;

  constructor(far: FarFiles, cache: Cache, environment: NodeJS.ProcessEnv) {
    this.#far = far;
    this.#cache = cache;
    this.#environment = environment;
  }

  /** Resolves with a message for the user or, if the path is a folder, with that folder. */
  async open(path: string, fetching?: (found: Found) => void): Promise<string | Found> {
    const far = this.#far;
    const older = this.#cache.copies.of(posix.resolve(far.workspace, path));
    const makeDo = async (copy: Copy): Promise<string> =>
      `${far.machine} cannot be reached, so this copy may be out of date. ${await this.#display(copy)}`;
    if (older && !far.reachable) return makeDo(older);
    try {
      const found = await far.find(path);
      if (found.kind === 'folder') return found;
      fetching?.(found);
      return await this.#display(await this.#cache.fetch(found));
    } catch (error) {
      if (older && error instanceof Refusal && error.code === 'far-unreachable') return makeDo(older);
      throw error;
    }
  }

  async #display({ path, executable }: Copy): Promise<string> {
    const head = await buffer(createReadStream(path, { end: HEAD_BYTES - 1 }));
    const nature = executable ? 'program' : natureOf(path, head, this.#environment);
    if (!(await display(path, nature, this.#environment))) return `Nothing here opened it, but a copy is at ${path}`;
    if (nature === 'program') return `It could be a program, so it is shown in its folder and not opened: ${path}`;
    return `Opened a read-only copy: ${path}`;
  }
}
