// Answers an editor's requests until it leaves. Nothing that it does on leaving reaches a turn.
import * as acp from '@agentclientprotocol/sdk';
import { connect, type EngineConnection, type Greeting, sanitizeLine, type Target } from '@belay/client';
import { final, messageOf, Refusal, refusals } from '@belay/wire';
import type { Destination, EditorOptions } from './editor.ts';
import { EditorSession, type Handover } from './editor-session.ts';
import { findWorkspace, listSessions } from './find-workspace.ts';

const CAPABILITIES: acp.AgentCapabilities = {
  loadSession: true,
  promptCapabilities: { image: true, embeddedContext: true },
  sessionCapabilities: { list: {}, resume: {}, close: {} },
};
/** JSON-RPC's codes for invalid parameters and a missing resource, by the code of the refusal. */
const ERROR_CODES: Readonly<Record<string, number>> = { usage: -32602, 'no-conversation': -32002 };
const INTERNAL_ERROR = -32603;

type OpenRequest = Omit<acp.ResumeSessionRequest, 'sessionId'> & { readonly sessionId?: string };

/** The way to a conversation that is not, or no longer, on the machine that `belay acp` was given. */
interface Trail {
  readonly findOwner: ReturnType<EditorOptions['trackOwner']>;
  readonly owner?: Destination;
  readonly handover?: Handover;
}

export async function serveEditor(
  output: WritableStream<Uint8Array>,
  input: ReadableStream<Uint8Array>,
  options: EditorOptions,
): Promise<void> {
  const sessions = new Map<string, EditorSession>();
  /** Settles when a session has followed its conversation's move, or has failed to. */
  const following = new Map<string, Promise<unknown>>();
  let capabilities: acp.ClientCapabilities = {};

  async function find(id: string): Promise<EditorSession> {
    await following.get(id);
    const session = sessions.get(id);
    if (!session) throw final('no-conversation', `The session ${id} is not open: load it first.`);
    return session;
  }

  async function close(id: string): Promise<void> {
    const session = sessions.get(id);
    sessions.delete(id);
    await session?.close();
  }

  async function dial(
    owner?: Destination,
  ): Promise<{ destination: Destination; connection: EngineConnection; greeting: Greeting }> {
    const destination = owner ?? (await options.destination());
    return { destination, ...(await connect(destination)) };
  }

  function followMove(request: acp.ResumeSessionRequest, trail: Trail): Promise<void> {
    const followed = trail.findOwner(request.sessionId).then(async (owner) => {
      if (!owner) throw refusals.closed();
      await open(request, false, { ...trail, owner });
    });
    following.set(request.sessionId, Promise.allSettled([followed]));
    return followed;
  }

  async function open(
    request: OpenRequest,
    replays: boolean,
    trail: Trail = { findOwner: options.trackOwner() },
  ): Promise<acp.NewSessionResponse> {
    const { cwd, sessionId } = request;
    if (sessionId !== undefined && !/^[0-9a-z]{1,32}$/.test(sessionId)) throw refusals.noConversation(sessionId);
    const { destination, connection, greeting } = await dial(trail.owner);
    try {
      // Only now, so that a reload while the link is down leaves the session open.
      if (sessionId) await close(sessionId);
      const target: Target = sessionId
        ? { mode: 'existing', conversation: sessionId }
        : { mode: 'new', dir: await findWorkspace(greeting, destination, cwd, options.userHome) };
      // An editor's environment is often poorer than that of the shell in which a conversation began.
      const chosen = sessionId ? { keepsEnvironment: true } : options.choices;
      const device = { files: options.files, store: options.store() };
      const all = {
        ...destination,
        ...chosen,
        ...device,
        connection,
        target,
        cwd,
        client: editor.client,
        capabilities,
        handover: trail.handover,
      };
      const session = await EditorSession.open(all, replays);
      const unused = listUnused(request);
      for (const warning of unused) options.log(warning);
      session.warnings.push(...unused);
      const replaced = sessions.get(session.id);
      sessions.set(session.id, session);
      void replaced?.close();
      // The response goes first.
      setImmediate(() =>
        session.start((handover) => followMove({ cwd, sessionId: session.id }, { ...trail, handover })),
      );
      return { sessionId: session.id, ...session.selectors };
    } catch (error) {
      connection.close();
      const hasMoved = sessionId && error instanceof Refusal && error.code === 'moved';
      const owner = hasMoved && (await trail.findOwner(sessionId));
      if (!owner) throw error;
      return open(request, replays, { ...trail, owner });
    }
  }

  async function list(request: acp.ListSessionsRequest): Promise<acp.ListSessionsResponse> {
    const { destination, connection, greeting } = await dial();
    try {
      const { cwd } = request;
      const workspace = cwd ? await findWorkspace(greeting, destination, cwd, options.userHome) : undefined;
      return await listSessions(greeting, request, workspace);
    } finally {
      connection.close();
    }
  }

  const editor: acp.AgentConnection = acp
    .agent({ name: 'belay' })
    .onRequest('initialize', ({ params }) => {
      capabilities = params.clientCapabilities ?? {};
      const agentInfo = { name: 'belay', version: options.build.version };
      return { protocolVersion: acp.PROTOCOL_VERSION, agentCapabilities: CAPABILITIES, authMethods: [], agentInfo };
    })
    .onRequest('session/new', ({ params }) => explain(() => open(params, false)))
    .onRequest('session/load', ({ params }) => explain(() => open(params, true)))
    .onRequest('session/resume', ({ params }) => explain(() => open(params, false)))
    .onRequest('session/list', ({ params }) => explain(() => list(params)))
    .onRequest('session/close', ({ params }) =>
      explain(async () => {
        await following.get(params.sessionId);
        await close(params.sessionId);
      }),
    )
    .onRequest('session/prompt', ({ params }) =>
      explain(async () => ({ stopReason: await (await find(params.sessionId)).prompt(params.prompt) })),
    )
    .onRequest('session/set_mode', ({ params }) =>
      explain(async () => (await find(params.sessionId)).select('mode', params.modeId)),
    )
    .onRequest('session/set_config_option', ({ params }) =>
      explain(async () => {
        const session = await find(params.sessionId);
        await session.select(params.configId, params.value);
        return { configOptions: session.selectors.configOptions };
      }),
    )
    .onNotification('session/cancel', ({ params }) =>
      find(params.sessionId).then(
        (session) => session.cancel(),
        () => {},
      ),
    )
    .connect(acp.ndJsonStream(output, input));
  await editor.closed;
  await Promise.all(following.values());
  await Promise.all([...sessions.keys()].map(close));
}

/** Without this, the library would send "Internal error" in place of the refusal's sentence. */
async function explain<T>(work: () => Promise<T>): Promise<T> {
  try {
    return await work();
  } catch (error) {
    const code = error instanceof Refusal ? ERROR_CODES[error.code] : undefined;
    throw new acp.RequestError(code ?? INTERNAL_ERROR, messageOf(error));
  }
}

/** A conversation outlives its editor and may be on another machine, so it takes no set-up from the editor. */
function listUnused({ mcpServers = [], additionalDirectories = [], systemPrompt }: OpenRequest): string[] {
  const servers = mcpServers.map(({ name }) => sanitizeLine(name)).join(', ');
  const folders = additionalDirectories.map(sanitizeLine).join(', ');
  return [
    servers && `The editor's MCP servers are not used (${servers}): \`belay mcp add\` gives the agent a server.`,
    folders && `The editor's other folders are not in the workspace (${folders}): \`/add-dir\` adds one.`,
    systemPrompt ? "The editor's system prompt is not used: put instructions in `AGENTS.md`." : '',
  ].filter(Boolean);
}
