// Downloads a remote file and opens the cached copy in the user's default application.
import { createReadStream } from 'node:fs';
import { posix } from 'node:path';
import { buffer } from 'node:stream/consumers';
import type { FarFiles } from '@belay/client';
import { type Found, Refusal } from '@belay/wire';
import { openOnDesktop } from './desktop.ts';
import type { Downloader } from './downloader.ts';
import type { CachedFile } from './file-cache.ts';
import { classifyFile, HEAD_BYTES } from './file-kind.ts';

export class FileOpener {
  readonly #remote: FarFiles;
  readonly #downloader: Downloader;
  readonly #environment: NodeJS.ProcessEnv;

  constructor(far: FarFiles, cache: Downloader, environment: NodeJS.ProcessEnv) {
    this.#remote = far;
    this.#downloader = cache;
    this.#environment = environment;
  }

  /** Resolves with a message for the user or, if the path is a folder, with that folder. */
  async open(path: string, fetching?: (found: Found) => void): Promise<string | Found> {
    const far = this.#remote;
    const older = this.#downloader.cache.find(posix.resolve(far.workspace, path));
    const makeDo = async (copy: CachedFile): Promise<string> =>
      `${far.machine} cannot be reached, so this copy may be out of date. ${await this.#openCopy(copy)}`;
    if (older && !far.reachable) return makeDo(older);
    try {
      const found = await far.find(path);
      if (found.kind === 'folder') return found;
      fetching?.(found);
      return await this.#openCopy(await this.#downloader.fetch(found));
    } catch (error) {
      if (older && error instanceof Refusal && error.code === 'far-unreachable') return makeDo(older);
      throw error;
    }
  }

  async #openCopy({ path, executable }: CachedFile): Promise<string> {
    const head = await buffer(createReadStream(path, { end: HEAD_BYTES - 1 }));
    const nature = executable ? 'program' : classifyFile(path, head, this.#environment);
    if (!(await openOnDesktop(path, nature, this.#environment)))
      return `Nothing here opened it, but a copy is at ${path}`;
    if (nature === 'program') return `It could be a program, so it is shown in its folder and not opened: ${path}`;
    return `Opened a read-only copy: ${path}`;
  }
}
