// A stand-in agent that keeps sessions in files, as the real ones do. It can log in, and call the tools it is served.
import { execSync } from 'node:child_process';
import { randomUUID } from 'node:crypto';
import { appendFileSync, existsSync, mkdirSync, readdirSync, readFileSync, statSync } from 'node:fs';
import { homedir } from 'node:os';
import { join } from 'node:path';
import { Readable, Writable } from 'node:stream';
import * as acp from '@agentclientprotocol/sdk';
import { StreamableHTTPClientTransport } from '@modelcontextprotocol/client';
import { connect, textOf } from '../journeys/mcp-client.ts';

/** Each session is a file with one prompt and its reply, as JSON, on each line. */
const SESSIONS = join(homedir(), 'sessions');
let isLoggedIn = !existsSync(join(homedir(), 'logged-out'));
let servers: readonly acp.McpServer[] = [];
/** Like a real agent, it reads a session's file only when it loads it. */
let context: string[] = [];

const readTurns = (id: string): [prompt: string, reply: string][] =>
  (readFileSync(join(SESSIONS, id), 'utf8').match(/.+/g) ?? []).map((line) => JSON.parse(line));

function begin({ mcpServers }: acp.NewSessionRequest): void {
  if (!isLoggedIn) throw acp.RequestError.authRequired();
  servers = mcpServers;
}

async function callServed(tool: string, client: acp.AgentContext, sessionId: string): Promise<string> {
  const [server] = servers;
  if (!server || !('url' in server)) return 'No server.';
  const toolCall = {
    toolCallId: randomUUID(),
    title: `mcp__belay__${tool}`,
    kind: 'other',
    status: 'in_progress',
  } as const;
  await client.notify('session/update', { sessionId, update: { sessionUpdate: 'tool_call', ...toolCall } });
  const options = [{ kind: 'allow_once', optionId: 'yes', name: 'Yes' } as const];
  await client.request('session/request_permission', { sessionId, toolCall, options });
  const headers = Object.fromEntries(server.headers.map(({ name, value }) => [name, value]));
  const mcp = await connect(new StreamableHTTPClientTransport(new URL(server.url), { requestInit: { headers } }));
  return textOf(await mcp.callTool({ name: tool, arguments: { text: 'rope', times: 2 } }));
}

function tryRead(path: string): string {
  try {
    return readFileSync(path, 'utf8').trim();
  } catch {
    return 'unreadable';
  }
}

mkdirSync(SESSIONS, { recursive: true });
acp
  .agent({ name: 'stand-in' })
  .onRequest('initialize', () => ({
    protocolVersion: acp.PROTOCOL_VERSION,
    agentCapabilities: { loadSession: true, sessionCapabilities: { list: {} }, mcpCapabilities: { http: true } },
    authMethods: [{ id: 'api-key', name: 'API key' }],
  }))
  .onRequest('authenticate', () => {
    isLoggedIn = true;
    return {};
  })
  .onRequest('session/list', () => ({
    sessions: readdirSync(SESSIONS).map((sessionId) => {
      const updatedAt = statSync(join(SESSIONS, sessionId)).mtime.toISOString();
      return { sessionId, cwd: process.cwd(), title: readTurns(sessionId)[0]?.[0], updatedAt };
    }),
  }))
  .onRequest('session/new', ({ params }) => {
    begin(params);
    return { sessionId: randomUUID() };
  })
  .onRequest('session/load', async ({ client, params }) => {
    begin(params);
    const { sessionId } = params;
    context = readTurns(sessionId).map(([prompt]) => prompt);
    for (const [index, text] of readTurns(sessionId).flat().entries()) {
      const sessionUpdate = index % 2 === 0 ? 'user_message_chunk' : 'agent_message_chunk';
      await client.notify('session/update', { sessionId, update: { sessionUpdate, content: { type: 'text', text } } });
    }
    return {};
  })
  .onRequest('session/prompt', async ({ client, params: { sessionId, prompt } }) => {
    const asked = prompt.map((block) => (block.type === 'text' ? block.text : '')).join('');
    const [verb, ...words] = asked.split(' ');
    context.push(asked);
    let text = `Context: ${context.join(' | ')}`;
    if (verb === 'read') text = words.map(tryRead).join(' ');
    if (verb === 'run') text = execSync(`(${asked.slice(4).split('\n')[0]}) 2>/dev/null; :`, { encoding: 'utf8' });
    if (verb === 'call') text = await callServed(words.join(), client, sessionId);
    appendFileSync(join(SESSIONS, sessionId), `${JSON.stringify([asked, text])}\n`);
    // Like Claude, it keeps a message that its provider refused.
    if (existsSync(join(homedir(), 'login-expired'))) throw acp.RequestError.authRequired();
    const update = { sessionUpdate: 'agent_message_chunk', content: { type: 'text', text } } as const;
    await client.notify('session/update', { sessionId, update });
    return { stopReason: 'end_turn' };
  })
  .connect(acp.ndJsonStream(Writable.toWeb(process.stdout), Readable.toWeb(process.stdin) as ReadableStream));
