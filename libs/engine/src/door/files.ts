// Requests that read a conversation's files: what some paths are, a page of a folder, and a file's bytes.
import { createHash } from 'node:crypto';
import { MAX_FILE_BYTES } from '@belay/conversation';
import { makeFolder, piecesOf } from '@belay/home';
import { type Found, farRefusals, fileRefusals, type Request } from '@belay/wire';
import { Edge, type Opened } from '../files/edge.ts';
import { pageOf } from '../files/listing.ts';
import { beating } from './beating.ts';
import { type Call, type Method, machineFor } from './method.ts';

const stat: Method<'stat'> = (call, { conversation, paths }) => {
  const edge = edgeOf(call, conversation);
  const anywhere = call.visitor.peer.via === 'local';
  call.stream.send({ type: 'stats', paths: paths.map((path) => edge.confirm(path, anywhere) ?? null) });
};

const find: Method<'find'> = (call, { conversation, path }) => {
  const edge = edgeOf(call, conversation);
  // It is offered as a place to look before anything has landed in it.
  makeFolder(edge.attachments);
  call.stream.send({ type: 'found', found: edge.find(path), places: edge.places });
};

const folder: Method<'folder'> = (call, request) => {
  const edge = edgeOf(call, request.conversation);
  makeFolder(edge.attachments);
  return withOpened(call, edge, request.path, 'folder', async (opened) => {
    const page = await pageOf(edge, opened, request);
    call.stream.send({ type: 'listing', path: opened.found.path, places: edge.places, ...page });
  });
};

const download: Method<'download'> = (call, request) =>
  withOpened(call, edgeOf(call, request.conversation), request.path, 'file', (file) => send(call, file, request));

export const FILES = { stat, find, folder, download };

/** It is hashed as it goes, so the first byte does not wait for the last to be read. */
async function send(
  { stream }: Call,
  { found, handle }: Opened,
  { path, held, most }: Request<'download'>,
): Promise<void> {
  const size = Math.min(found.size, most ?? found.size);
  if (size > MAX_FILE_BYTES) throw fileRefusals.tooLarge(path);
  let hasher = createHash('sha256');
  let position = held && held.size <= size ? held.size : 0;
  for await (const piece of piecesOf(handle, 0, position)) {
    if (!stream.open) return;
    hasher.update(piece);
  }
  if (hasher.copy().digest('hex') !== held?.hash) [hasher, position] = [createHash('sha256'), 0];

  stream.yieldToTalk();
  stream.send({ type: 'file', found, offset: position });
  for await (const data of piecesOf(handle, position, size)) {
    if (!stream.open) return;
    stream.send({ type: 'chunk', data });
    hasher.update(data);
    position += data.length;
    await stream.drained();
  }
  // A file that has grown is taken for a log, which would never hold still. Its beginning is sent.
  const now = await handle.stat();
  const rewritten = now.size <= found.size && Math.floor(now.mtimeMs) !== found.modified;
  if (position < size || rewritten) throw farRefusals.changed(path);
  stream.send({ type: 'whole', hash: hasher.digest('hex') });
}

function withOpened(
  call: Call,
  edge: Edge,
  path: string,
  kind: Found['kind'],
  use: (opened: Opened) => Promise<void>,
): Promise<void> {
  return beating(call, async () => {
    const opened = await edge.open(path, kind);
    try {
      await use(opened);
    } catch (error) {
      throw edge.refusal(path, error);
    } finally {
      await opened.handle.close();
    }
  });
}

function edgeOf(call: Call, conversation: string): Edge {
  const { store, home, userHome } = call.engine.options;
  const { id, workspace } = store.named(conversation);
  const added = store.attached.added(id, 'read');
  const place = { workspace, folder: home.conversation(id), belayHome: home.root, userHome, added };
  return new Edge(place, machineFor(call));
}
