// Downloads a remote file and opens the cached copy in the user's default application.
import { createReadStream } from 'node:fs';
import { posix } from 'node:path';
import { buffer } from 'node:stream/consumers';
import type { RemoteFiles } from '@belay/client';
import { type Found, Refusal } from '@belay/wire';
import { openOnDesktop } from './desktop.ts';
import type { Downloader } from './downloader.ts';
import type { CachedFile } from './file-cache.ts';
import { classifyFile, HEAD_BYTES } from './file-kind.ts';

export interface OpenContext {
  readonly remote: RemoteFiles;
  readonly downloader: Downloader;
  readonly environment: NodeJS.ProcessEnv;
}

/** Resolves with a message for the user or, if the path is a folder, with that folder. */
export async function openRemoteFile(
  { remote, downloader, environment }: OpenContext,
  path: string,
  onDownload?: (found: Found) => void,
): Promise<string | Found> {
  const cached = downloader.cache.find(posix.resolve(remote.workspace, path));
  const openStale = async (copy: CachedFile): Promise<string> =>
    `${remote.machine} cannot be reached, so this copy may be out of date. ${await openCopy(copy, environment)}`;
  if (cached && !remote.reachable) return openStale(cached);
  try {
    const found = await remote.find(path);
    if (found.kind === 'folder') return found;
    onDownload?.(found);
    return await openCopy(await downloader.fetch(found), environment);
  } catch (error) {
    if (cached && error instanceof Refusal && error.code === 'far-unreachable') return openStale(cached);
    throw error;
  }
}

async function openCopy({ path, executable }: CachedFile, environment: NodeJS.ProcessEnv): Promise<string> {
  const head = await buffer(createReadStream(path, { end: HEAD_BYTES - 1 }));
  const kind = executable ? 'program' : classifyFile(path, head, environment);
  const opened = await openOnDesktop(path, kind, environment);
  if (!opened) return `No application on this device could open it. A copy is at ${path}`;
  if (kind === 'program') return `It could be a program, so it is shown in its folder and not opened: ${path}`;
  return `Opened a read-only copy: ${path}`;
}
