// Shows remote files on a desktop. It is loaded when the first file is needed, and closes with the window.
import { join } from 'node:path';
import type { RemoteFiles, Viewer } from '@belay/client';
import type { Home } from '@belay/home';
import type { Found } from '@belay/wire';
import type { UploadSpool } from '../attachments/upload-spool.ts';
import { routeUrl } from '../browse/layout.ts';
import { startBrowseServer } from '../browse/server.ts';
import { openOnDesktop } from './desktop.ts';
import { Downloader } from './downloader.ts';
import { openRemoteFile } from './file-opener.ts';

export async function startViewer(
  remote: RemoteFiles,
  home: Home,
  spool: UploadSpool,
  environment: NodeJS.ProcessEnv,
): Promise<Viewer> {
  const downloader = new Downloader(join(home.root, 'files'), remote);
  const context = { remote, downloader, environment, spool };
  const server = await startBrowseServer(context);
  const address = ({ kind, path }: Found): string =>
    server.url + (kind === 'file' ? routeUrl('open', { path }) : routeUrl('', { path: `${path}/` }));
  /** The modification time of each path's last prefetch. Prefetches run one at a time, to spare the connection. */
  const prefetched = new Map<string, number>();
  let prefetchQueue: Promise<unknown> = Promise.resolve();

  return {
    address,
    async show(path): Promise<string> {
      const result = path ? await openRemoteFile(context, path) : undefined;
      if (typeof result === 'string') return result;
      const page = result ? address(result) : server.url;
      await openOnDesktop(page, 'document', environment);
      return `The files on ${remote.machine}, while this window is open:\n${page}`;
    },
    fetchAhead(found): void {
      if (prefetched.get(found.path) === found.modified) return;
      prefetched.set(found.path, found.modified);
      // A failure is ignored. Opening the file retries, and reports the error.
      prefetchQueue = prefetchQueue.then(() => downloader.fetch(found)).catch(() => {});
    },
    close(): void {
      server.close();
      downloader.cache.close();
    },
  };
}
