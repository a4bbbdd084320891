// The loopback server with which a browser lists, previews, opens, downloads and uploads a conversation's remote files.
import { hash, randomBytes } from 'node:crypto';
import { createReadStream } from 'node:fs';
import type { IncomingMessage, ServerResponse } from 'node:http';
import { posix } from 'node:path';
import { pipeline } from 'node:stream/promises';
import type { RemoteFiles, Sink } from '@belay/client';
import { MAX_FILE_BYTES } from '@belay/conversation';
import { startLoopbackServer } from '@belay/network/loopback-server';
import { type Found, fileRefusals, messageOf } from '@belay/wire';
import type { UploadSpool } from '../attachments/upload-spool.ts';
import { imageMimeType, isText } from '../remote/file-kind.ts';
import { type OpenContext, openRemoteFile } from '../remote/file-opener.ts';
import { type Preview, renderFilePage } from './file-page.ts';
import { renderFolderPage } from './folder-page.ts';
import { beginPage, type Html, renderError, routeUrl } from './layout.ts';
import { renderOpening, renderOutcome, renderProgress } from './opening-page.ts';

const TOKEN_BYTES = 16;
const PREVIEW_TEXT_BYTES = 128 * 1024;
const PREVIEW_IMAGE_BYTES = 32 * 1024 * 1024;
const PROGRESS_MS = 500;

interface BrowseContext extends OpenContext {
  readonly spool: UploadSpool;
}

interface RouteRequest {
  readonly request: IncomingMessage;
  readonly response: ServerResponse;
  readonly query: URLSearchParams;
}

/** A route that throws before it has sent headers gets the server's 404. */
const ROUTES = new Map([
  ['GET /', servePage],
  ['GET /open', serveOpen],
  ['GET /bytes', serveDownload],
  ['PUT /upload', serveUpload],
]);

/** Anyone who knows the URL can read the conversation's files until the server is closed. The URL ends in a slash. */
export async function startBrowseServer(context: BrowseContext): Promise<{ readonly url: string; close(): void }> {
  const { url, server } = await startLoopbackServer({
    port: 0,
    token: randomBytes(TOKEN_BYTES).toString('base64url'),
    client: 'browser',
    async handle(request, response, path): Promise<boolean> {
      const [name, ...query] = path.split('?');
      const route = ROUTES.get(`${request.method} ${name}`);
      await route?.(context, { request, response, query: new URLSearchParams(query.join('?')) });
      return route !== undefined;
    },
  });
  // A large upload takes longer than Node's default timeout.
  server.requestTimeout = 0;
  server.unref();
  return { url: `${url}/`, close: () => server.close().closeAllConnections() };
}

async function servePage({ remote }: BrowseContext, { query, response }: RouteRequest): Promise<void> {
  const path = query.get('path') || remote.workspace;
  const body = await renderPath(remote, path, query).catch((error: unknown) => renderError(messageOf(error)));
  response.end((await beginPage(response, remote.machine, posix.basename(path))) + (await body));
}

/** A path that ends in a slash is known to be a folder, which saves a round trip. */
async function renderPath(remote: RemoteFiles, path: string, query: URLSearchParams): Promise<Html> {
  const [after, match] = [query.get('after') || undefined, query.get('match') || undefined];
  const found = path.endsWith('/') || path === remote.workspace ? undefined : await remote.find(path);
  if (found?.kind !== 'file') return renderFolderPage(await remote.list(path, { after, match }), match);
  return renderFilePage(found, await loadPreview(remote, found));
}

async function loadPreview(remote: RemoteFiles, { path, size }: Found): Promise<Preview> {
  if (imageMimeType(path) && size <= PREVIEW_IMAGE_BYTES) return { kind: 'image' };
  let chunks: Uint8Array[] = [];
  const sink: Sink = {
    downloadedPrefix: () => {
      const all = Buffer.concat(chunks);
      return { size: all.length, hash: hash('sha256', all) };
    },
    begin: (_, offset) => {
      if (offset === 0) chunks = [];
    },
    write: (data) => void chunks.push(data.slice()),
  };
  await remote.download(path, sink, PREVIEW_TEXT_BYTES);
  const head = Buffer.concat(chunks);
  if (!isText(head)) return { kind: 'none' };
  return { kind: 'text', text: new TextDecoder().decode(head, { stream: true }), bytes: head.length };
}

/** The page is streamed during the download, so it shows progress without a script. */
async function serveOpen(context: BrowseContext, { query, response }: RouteRequest): Promise<void> {
  const { remote, downloader } = context;
  const path = query.get('path') ?? '';
  let progressTimer: NodeJS.Timeout | undefined;
  response.write((await beginPage(response, remote.machine, posix.basename(path))) + (await renderOpening(path)));
  try {
    const result = await openRemoteFile(context, path, (found) => {
      const progress = (): Html => renderProgress(downloader.receivedBytes(found) ?? 0, found.size);
      progressTimer = setInterval(() => response.write(String(progress())), PROGRESS_MS);
    });
    const message = typeof result === 'string' ? result : 'This is a folder now.';
    response.end(String(await renderOutcome(message, routeUrl('', { path }), 'done')));
  } catch (error) {
    response.end(String(await renderOutcome(messageOf(error), routeUrl('', {}), 'refused')));
  } finally {
    clearInterval(progressTimer);
  }
}

/** Always a sandboxed download, so that remote HTML or SVG never runs in this origin. An <img> can still show it. */
async function serveDownload({ remote, downloader }: BrowseContext, { query, response }: RouteRequest): Promise<void> {
  const found = await remote.find(query.get('path') ?? '');
  if (found.kind !== 'file' || found.size > MAX_FILE_BYTES) throw fileRefusals.tooLarge(found.path);
  const name = encodeURIComponent(posix.basename(found.path).toWellFormed()).replace(/['()*]/g, escape);
  const headers = {
    'content-type': imageMimeType(found.path) ?? 'application/octet-stream',
    'content-disposition': `attachment; filename*=UTF-8''${name}`,
  };
  // A browser does not show a download until its headers arrive, so a slow one sends them early.
  const headerTimer = setTimeout(() => response.writeHead(200, headers).flushHeaders(), PROGRESS_MS);
  const copy = await downloader.fetch(found).finally(() => clearTimeout(headerTimer));
  if (!response.headersSent) response.writeHead(200, { ...headers, 'content-length': copy.size });
  await pipeline(createReadStream(copy.path), response);
}

async function serveUpload(
  { remote, spool }: BrowseContext,
  { query, request, response }: RouteRequest,
): Promise<void> {
  const name = query.get('name') ?? '';
  const forward = async (): Promise<string> => {
    if (Number(request.headers['content-length']) > MAX_FILE_BYTES) throw fileRefusals.tooLarge(name);
    const { copy, ...file } = await spool.storeStream(name, request);
    return remote.upload(file, (offset) => spool.read(copy, offset)).finally(() => spool.release(copy));
  };
  const answer = await forward().then(
    (path) => ({ path, address: routeUrl('', { path }) }),
    (error: unknown) => ({ sentence: messageOf(error) }),
  );
  response.writeHead(200, { 'content-type': 'application/json' }).end(JSON.stringify(answer));
}
