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

  constructor(remote: FarFiles, downloader: Downloader, environment: NodeJS.ProcessEnv) {
    this.#remote = remote;
    this.#downloader = downloader;
    this.#environment = environment;
  }

  /** Resolves with a message for the user or, if the path is a folder, with that folder. */
  async open(path: string, onDownload?: (found: Found) => void): Promise<string | Found> {
    const remote = this.#remote;
    const cached = this.#downloader.cache.find(posix.resolve(remote.workspace, path));
    const openStale = async (copy: CachedFile): Promise<string> =>
      `${remote.machine} cannot be reached, so this copy may be out of date. ${await this.#openCopy(copy)}`;
    if (cached && !remote.reachable) return openStale(cached);
    try {
      const found = await remote.find(path);
      if (found.kind === 'folder') return found;
      onDownload?.(found);
      return await this.#openCopy(await this.#downloader.fetch(found));
    } catch (error) {
      if (cached && error instanceof Refusal && error.code === 'far-unreachable') return openStale(cached);
      throw error;
    }
  }

  async #openCopy({ path, executable }: CachedFile): Promise<string> {
    const head = await buffer(createReadStream(path, { end: HEAD_BYTES - 1 }));
    const kind = executable ? 'program' : classifyFile(path, head, this.#environment);
    if (!(await openOnDesktop(path, kind, this.#environment)))
      return `No application on this device could open it. A copy is at ${path}`;
    if (kind === 'program') return `It could be a program, so it is shown in its folder and not opened: ${path}`;
    return `Opened a read-only copy: ${path}`;
  }
}
