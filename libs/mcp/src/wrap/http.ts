// Serves a wrapped server over Streamable HTTP on loopback, to clients that have the token (S6).
import { hash, randomBytes, randomUUID, timingSafeEqual } from 'node:crypto';
import { once } from 'node:events';
import { createServer, type IncomingMessage, type ServerResponse } from 'node:http';
import type { AddressInfo } from 'node:net';
import { mcpRefusals } from '@belay/agent/mcp';
import { causeOf } from '@belay/home';
import { MAX_MESSAGE_BYTES } from '@belay/workspace/processes';
import { isStateless, type Message, messageIn } from './message.ts';
import { Session } from './http-session.ts';
import type { Wrapping } from './wrapper.ts';

const PATH = '/mcp';
const SESSION_HEADER = 'mcp-session-id';
const SHORTEST_TOKEN = 32;
/** Each session runs its own server process. */
const MAX_SESSIONS = 16;
/** The id of the session that stateless clients share. No header can hold a newline, so no client can name it. */
const SHARED = '\n';

export interface Serving {
  readonly url: string;
  readonly token: string;
  close(): Promise<void>;
}

export async function serveHttp(wrapping: Wrapping, port: number, chosenToken?: string): Promise<Serving> {
  const token = chosenToken || randomBytes(32).toString('base64url');
  if (token.length < SHORTEST_TOKEN) throw mcpRefusals.shortToken(SHORTEST_TOKEN);
  const sessions = new Map<string, Session>();

  /** Few clients end their sessions, so at the limit the oldest idle session is closed. */
  function start(id: string): Session | undefined {
    if (sessions.size >= MAX_SESSIONS) {
      const spare = [...sessions].find(([, session]) => !session.busy);
      if (!spare) return undefined;
      end(spare[0]);
    }
    const session = new Session(wrapping, id === SHARED);
    sessions.set(id, session);
    void session.ended.then(() => sessions.get(id) === session && sessions.delete(id));
    return session;
  }

  function end(id: string): void {
    sessions.get(id)?.close();
    sessions.delete(id);
  }

  function sessionFor(message: Message, id: string, response: ServerResponse): Session | undefined {
    if (isStateless(message)) return sessions.get(SHARED) ?? start(SHARED);
    if (message.method !== 'initialize') return sessions.get(id);
    const fresh = randomUUID();
    const session = start(fresh);
    if (session) response.setHeader(SESSION_HEADER, fresh);
    return session;
  }

  /** Resolves with false if the request is refused. */
  async function handle(request: IncomingMessage, response: ServerResponse): Promise<boolean> {
    if (!isAdmitted(request, token)) return false;
    const id = String(request.headers[SESSION_HEADER]);
    if (request.method === 'POST') {
      const message = messageIn(await bodyOf(request));
      const session = message && sessionFor(message, id, response);
      if (message) await session?.post(message, response);
      return session !== undefined;
    }
    const session = sessions.get(id);
    if (session && request.method === 'GET') session.listen(response);
    else if (session && request.method === 'DELETE') response.end(() => end(id));
    else return false;
    return true;
  }

  async function serve(request: IncomingMessage, response: ServerResponse): Promise<void> {
    const handled = await handle(request, response).catch(() => false);
    if (!handled && !response.headersSent) response.writeHead(404, { connection: 'close' }).end();
  }

  // Node would otherwise answer a missing Host or an odd Expect itself, and differently.
  const server = createServer({ requireHostHeader: false }, serve).on('checkExpectation', serve);
  await once(server.listen(port, '127.0.0.1'), 'listening').catch((error) => {
    throw mcpRefusals.cannotListen(port, causeOf(error));
  });
  return {
    url: `http://127.0.0.1:${(server.address() as AddressInfo).port}${PATH}`,
    token,
    async close(): Promise<void> {
      server.close();
      const ended = [...sessions.values()].map((session) => session.ended);
      for (const id of sessions.keys()) end(id);
      await Promise.all(ended);
      server.closeAllConnections();
    },
  };
}

function isAdmitted({ url, headers, socket }: IncomingMessage, token: string): boolean {
  const hosts = ['127.0.0.1', 'localhost'].map((name) => `${name}:${socket.localPort}`);
  const { host = '', origin = `http://${host}`, authorization = '' } = headers;
  const given = /^bearer +(.*)$/i.exec(authorization)?.[1] ?? '';
  const proved = timingSafeEqual(hash('sha256', given, 'buffer'), hash('sha256', token, 'buffer'));
  return proved && url === PATH && hosts.includes(host) && origin === `http://${host}`;
}

/** Resolves with an empty string if the body is over the size limit. */
async function bodyOf(request: IncomingMessage): Promise<string> {
  const chunks: Buffer[] = [];
  let length = 0;
  for await (const chunk of request.iterator({ destroyOnReturn: false })) {
    length += chunk.length;
    if (length > MAX_MESSAGE_BYTES) return '';
    chunks.push(chunk);
  }
  return Buffer.concat(chunks).toString();
}
