// Serves a wrapped server over Streamable HTTP on loopback, to clients that have the token (S6).
import { randomBytes, randomUUID } from 'node:crypto';
import type { IncomingMessage, ServerResponse } from 'node:http';
import { mcpRefusals } from '@belay/agent/mcp';
import { causeOf } from '@belay/home';
import { startLoopbackServer } from '@belay/network/loopback-server';
import { MAX_MESSAGE_BYTES } from '@belay/workspace/processes';
import { HttpSession } from './http-session.ts';
import { isStateless, type Message, parseMessage } from './message.ts';
import type { WrapOptions } from './wrapper.ts';

const PATH = '/mcp';
const SESSION_HEADER = 'mcp-session-id';
const MIN_TOKEN_LENGTH = 32;
/** Each session runs its own server process. */
const MAX_SESSIONS = 16;
/** The id of the session that stateless clients share. No header can hold a newline, so no client can name it. */
const SHARED_SESSION = '\n';

interface HttpWrapper {
  readonly url: string;
  readonly token: string;
  close(): Promise<void>;
}

export async function serveHttp(options: WrapOptions, port: number, chosenToken?: string): Promise<HttpWrapper> {
  const token = chosenToken || randomBytes(32).toString('base64url');
  if (token.length < MIN_TOKEN_LENGTH) throw mcpRefusals.shortToken(MIN_TOKEN_LENGTH);
  const sessions = new Map<string, HttpSession>();

  /** Few clients end their sessions, so at the limit the oldest idle session is closed. */
  function start(id: string): HttpSession | undefined {
    if (sessions.size >= MAX_SESSIONS) {
      const idle = [...sessions].find(([, session]) => !session.busy);
      if (!idle) return undefined;
      end(idle[0]);
    }
    const session = new HttpSession(options, id === SHARED_SESSION);
    sessions.set(id, session);
    void session.ended.then(() => sessions.get(id) === session && sessions.delete(id));
    return session;
  }

  function end(id: string): void {
    sessions.get(id)?.close();
    sessions.delete(id);
  }

  function findOrStart(message: Message, id: string, response: ServerResponse): HttpSession | undefined {
    if (isStateless(message)) return sessions.get(SHARED_SESSION) ?? start(SHARED_SESSION);
    if (message.method !== 'initialize') return sessions.get(id);
    const newId = randomUUID();
    const session = start(newId);
    if (session) response.setHeader(SESSION_HEADER, newId);
    return session;
  }

  /** Resolves with false if the request is refused. */
  async function handle(request: IncomingMessage, response: ServerResponse, path: string): Promise<boolean> {
    if (path !== PATH) return false;
    const id = String(request.headers[SESSION_HEADER]);
    if (request.method === 'POST') {
      const message = parseMessage(await readBody(request));
      const session = message && findOrStart(message, id, response);
      if (message) await session?.post(message, response);
      return session !== undefined;
    }
    const session = sessions.get(id);
    if (session && request.method === 'GET') session.listen(response);
    else if (session && request.method === 'DELETE') response.end(() => end(id));
    else return false;
    return true;
  }

  const { url, server } = await startLoopbackServer({ port, token, client: 'program', handle }).catch((error) => {
    throw mcpRefusals.cannotListen(port, causeOf(error));
  });
  return {
    url: url + PATH,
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

/** Resolves with an empty string if the body is over the size limit. */
async function readBody(request: IncomingMessage): Promise<string> {
  const chunks: Buffer[] = [];
  let length = 0;
  for await (const chunk of request.iterator({ destroyOnReturn: false })) {
    length += chunk.length;
    if (length > MAX_MESSAGE_BYTES) return '';
    chunks.push(chunk);
  }
  return Buffer.concat(chunks).toString();
}
