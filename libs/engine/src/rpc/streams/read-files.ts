// Handles the requests that read a workspace's files: describe paths, list a folder and download a file.
import { createHash } from 'node:crypto';
import { MAX_FILE_BYTES } from '@belay/conversation';
import { makeFolder, readChunks } from '@belay/home';
import { type EngineMessage, fileRefusals, type Request, remoteFileRefusals, type Stream } from '@belay/wire';
import { listFolder } from '../../files/list-folder.ts';
import { type OpenFile, WorkspaceFiles } from '../../files/workspace-files.ts';
import { getWorkspaceRoots } from '../../files/workspace-roots.ts';
import type { StreamContext, StreamHandler } from '../handler.ts';

type Needs = 'store' | 'home' | 'userHome';

export const statPaths: StreamHandler<'stat', Needs> = (context, { conversation, paths }) => {
  const files = getFiles(context, conversation);
  const { mayNameAnyPath } = context.caller.role;
  context.stream.send({ type: 'stats', paths: paths.map((path) => files.tryFind(path, mayNameAnyPath) ?? null) });
};

export const findPath: StreamHandler<'find', Needs> = (context, { conversation, path }) => {
  const files = getFiles(context, conversation);
  // The reply offers this folder for browsing, even if nothing has been attached yet.
  makeFolder(files.attachmentsFolder);
  context.stream.send({ type: 'found', found: files.find(path), places: files.rootFolders });
};

export const readFolder: StreamHandler<'folder', Needs> = (context, request) => {
  const files = getFiles(context, request.conversation);
  makeFolder(files.attachmentsFolder);
  return context.caller.withHeartbeat(() =>
    files.withOpen(request.path, 'folder', async (folder) => {
      const page = await listFolder(files, folder, request);
      context.stream.send({ type: 'listing', path: folder.found.path, places: files.rootFolders, ...page });
    }),
  );
};

export const downloadFile: StreamHandler<'download', Needs> = (context, request) => {
  const files = getFiles(context, request.conversation);
  return context.caller.withHeartbeat(() =>
    files.withOpen(request.path, 'file', (file) => sendFile(context.stream, file, request)),
  );
};

function getFiles(context: StreamContext<Needs>, conversation: string): WorkspaceFiles {
  const roots = getWorkspaceRoots(context, context.store.getByPrefix(conversation), 'read');
  return new WorkspaceFiles(roots, context.caller.machine);
}

/** Hashes the file while sending it, so that the first byte does not wait for the whole file to be read. */
async function sendFile(
  stream: Stream<EngineMessage>,
  { found, handle }: OpenFile,
  { path, held, most }: Request<'download'>,
): Promise<void> {
  const size = Math.min(found.size, most ?? found.size);
  if (size > MAX_FILE_BYTES) throw fileRefusals.tooLarge(path);
  let hasher = createHash('sha256');
  let position = held && held.size <= size ? held.size : 0;
  for await (const piece of readChunks(handle, 0, position)) {
    if (!stream.open) return;
    hasher.update(piece);
  }
  if (hasher.copy().digest('hex') !== held?.hash) [hasher, position] = [createHash('sha256'), 0];

  stream.markBulk();
  stream.send({ type: 'file', found, offset: position });
  for await (const data of readChunks(handle, position, size)) {
    if (!stream.open) return;
    stream.send({ type: 'chunk', data });
    hasher.update(data);
    position += data.length;
    await stream.drained();
  }
  // A file that has grown is assumed to be a log, which may never stop changing. It is sent up to its earlier size.
  const now = await handle.stat();
  const wasRewritten = now.size <= found.size && Math.floor(now.mtimeMs) !== found.modified;
  if (position < size || wasRewritten) throw remoteFileRefusals.changed(path);
  stream.send({ type: 'whole', hash: hasher.digest('hex') });
}
