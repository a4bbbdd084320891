// Shows remote files on a desktop. It is loaded when the first file is needed, and closes with the window.
import { join } from 'node:path';
import type { FarFiles, Viewer } from '@belay/client';
import type { Home } from '@belay/home';
import type { Found } from '@belay/wire';
import type { Spool } from '../attachments/upload-spool.ts';
import { addressOf } from '../browse/layout.ts';
import { startBrowseServer } from '../browse/server.ts';
import { display } from './desktop.ts';
import { Cache } from './downloader.ts';
import { Opener } from './file-opener.ts';

export async function startViewer(
  far: FarFiles,
  home: Home,
  spool: Spool,
  environment: NodeJS.ProcessEnv,
): Promise<Viewer> {
  const cache = new Cache(join(home.root, 'files'), far);
  const opener = new Opener(far, cache, environment);
  const server = await startBrowseServer({ far, cache, opener, spool });
  const address = ({ kind, path }: Found): string =>
    server.url + (kind === 'file' ? addressOf('open', { path }) : addressOf('', { path: `${path}/` }));
  /**
   * The modification time at which each path was last prefetched. Prefetches run one at a time, so that they do not
   * crowd out the user's own requests.
   */
  const foreseen = new Map<string, number>();
  let ahead: Promise<unknown> = Promise.resolve();

  return {
    address,
    async show(path): Promise<string> {
      const done = path ? await opener.open(path) : undefined;
      if (typeof done === 'string') return done;
      const page = done ? address(done) : server.url;
      await display(page, 'document', environment);
      return `The files on ${far.machine}, while this window is open:\n${page}`;
    },
    fetchAhead(found): void {
      if (foreseen.get(found.path) === found.modified) return;
      foreseen.set(found.path, found.modified);
      // A failure is ignored. Opening the file retries, and reports the error.
      ahead = ahead.then(() => cache.fetch(found)).catch(() => {});
    },
    close(): void {
      server.close();
      cache.copies.close();
    },
  };
}
