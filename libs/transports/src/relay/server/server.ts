// The server behind `belay relay`: the relay's Hono app and rooms on Node's HTTP server, under Node or Deno.
import { once } from 'node:events';
import { readFile } from 'node:fs/promises';
import { createServer, type IncomingMessage, STATUS_CODES } from 'node:http';
import type { AddressInfo } from 'node:net';
import { join } from 'node:path';
import type { Duplex } from 'node:stream';
import { BufferCollector, causeOf } from '@belay/home';
import { type ConnectRequest, MAX_ENGINE_MESSAGE_BYTES, type PageReader, relayApp } from '@belay/relay';
import { type Clock, isLoopback, relayRefusals, systemClock } from '@belay/wire';
import { getRequestListener } from '@hono/node-server';
import { compress } from 'hono/compress';
import { Hono } from 'hono/tiny';
import { WebSocketServer } from 'ws';
import { ConnectionCap } from './connection-cap.ts';
import { Rooms } from './rooms.ts';

/** Rooms have no timers, so TCP keep-alive is what detects windows that vanished without closing their sockets. */
const KEEP_ALIVE_MS = 60_000;
const CLOSE_TIMEOUT_MS = 10_000;
/** The limit on connections that have not joined a room, including those that only load the browser page. */
const MAX_UNJOINED_CONNECTIONS = 512;

export interface RelayOptions {
  readonly host: string;
  readonly port: number;
  readonly token?: string | undefined;
  /** The folder that stores which key owns each name. */
  readonly folder: string;
  /** The folder that holds the built browser page. */
  readonly page?: string | undefined;
  readonly clock?: Clock;
}

interface RunningRelay {
  readonly url: string;
  close(): Promise<void>;
}

export async function startRelay({ port, token, folder, ...options }: RelayOptions): Promise<RunningRelay> {
  const host = options.host.replace(/^\[|\]$/g, '');
  const hostInUrl = host.includes(':') ? `[${host}]` : host;
  const loopback = isLoopback(host);
  if (!loopback && !token?.trim()) throw relayRefusals.relayNeedsToken(hostInUrl);

  const app = relayApp();
  const rooms = new Rooms(folder, options.clock ?? systemClock);
  const limits = { maxPayload: MAX_ENGINE_MESSAGE_BYTES, closeTimeout: CLOSE_TIMEOUT_MS };
  const garbage = new BufferCollector();
  const unjoined = new ConnectionCap(MAX_UNJOINED_CONNECTIONS);
  const sockets = new WebSocketServer({ noServer: true, ...limits });

  async function upgrade(request: IncomingMessage, stream: Duplex, head: Buffer): Promise<void> {
    const upgraded = new Response();
    const joinRoom = async (joinRequest: ConnectRequest): Promise<Response> => {
      const accept = await rooms.prepareJoin(joinRequest);
      sockets.handleUpgrade(request, stream, head, (socket) => {
        unjoined.remove(stream);
        stream.on('data', (bytes: Buffer) => garbage.moved(bytes.length));
        accept(socket, stream);
      });
      return upgraded;
    };
    const response = await app.fetch(toWebRequest(request), { token, loopback, joinRoom });
    if (response !== upgraded) stream.end(await serializeResponse(response), () => stream.destroy());
  }

  const joinRoom = async (): Promise<Response> => new Response(null, { status: 426 });
  const page = options.page === undefined ? undefined : createPageReader(options.page);
  const plain = new Hono().use(compress()).route('/', app);
  const server = createServer(
    { keepAlive: true, keepAliveInitialDelay: KEEP_ALIVE_MS },
    getRequestListener((request) => plain.fetch(request, { token, loopback, joinRoom, page }), {
      overrideGlobalObjects: false,
    }),
  );
  server.on('connection', (stream) => unjoined.add(stream));
  server.on('upgrade', (request, stream, head) => {
    stream.on('error', () => stream.destroy());
    upgrade(request, stream, head).catch(() => stream.destroy());
  });

  try {
    await once(server.listen(port, host), 'listening');
  } catch (error) {
    const [address, code] = [`${hostInUrl}:${port}`, causeOf(error)];
    throw code === 'EADDRINUSE' ? relayRefusals.portInUse(address) : relayRefusals.cannotListen(address, code);
  }
  return {
    url: `http://${hostInUrl}:${(server.address() as AddressInfo).port}`,
    async close(): Promise<void> {
      const closed = new Promise((resolve) => server.close(resolve));
      sockets.close();
      for (const socket of sockets.clients) socket.terminate();
      server.closeAllConnections();
      await closed;
    },
  };
}

function createPageReader(folder: string): PageReader {
  return (path) => readFile(join(folder, path)).catch(() => undefined);
}

function toWebRequest({ url, method = 'GET', headers }: IncomingMessage): Request {
  const pairs = Object.entries(headers).map(([name, value]): [string, string] => [name, String(value)]);
  return new Request(`http://${headers.host}${url}`, { method, headers: pairs });
}

/** Serializes a response by hand, because Node does not write one for a request that it has emitted as an upgrade. */
async function serializeResponse(response: Response): Promise<string> {
  const body = await response.text();
  const headers = { ...Object.fromEntries(response.headers), 'content-length': Buffer.byteLength(body) };
  return [
    `HTTP/1.1 ${response.status} ${STATUS_CODES[response.status]}`,
    ...Object.entries(headers).map(([name, value]) => `${name}: ${value}`),
    'connection: close',
    '',
    body,
  ].join('\r\n');
}
