// Provides a turn with the tools and prompts of its MCP servers.
// A server's failure is a notice, and the turn continues without it.
import { setTimeout as sleep } from 'node:timers/promises';
import { type ArgumentCompletion, type CustomCommand, messageOf } from '@belay/wire';
import { redact } from '@belay/workspace';
import type { ServerReport, ToolCall, Turn, TurnOutcome } from '../agent.ts';
import type { ExpandPrompt } from '../setup/custom-commands.ts';
import type { Tool } from '../tools/tool.ts';
import { type ConfiguredServer, type McpConfig, readServerList, type Scope } from './config.ts';
import type { McpConnection } from './connection.ts';
import { formatDefinition, targetOf } from './definition.ts';
import { notify } from './notify.ts';
import { digestJson, ServerPool } from './pool.ts';
import { completePrompt, expandPrompt, listPromptCommands } from './prompt-commands.ts';
import type { McpServer } from './server.ts';
import { type Approval, describeStatus, describeUnused } from './status.ts';
import { listUnmatchedNames } from './tool-filter.ts';
import { unlessAborted, wrapTools } from './wrap-tool.ts';

/** A turn waits for a server until this long after the server began to start. */
const START_WAIT_MS = 20_000;
/** The same for a window's menu of commands. */
const MENU_WAIT_MS = 800;
const ALL_SCOPES: readonly Scope[] = ['machine', 'workspace'];
const NO_SERVERS: McpConfig = { servers: [], problems: [], ignored: new Map(), notes: [], disabled: new Map() };

export class McpTools {
  readonly #pool = new ServerPool();
  /** By the id of the request to start a server. A conversation that has denied one is not asked again. */
  readonly #approvals = new Map<string, Approval>();
  /** What each loaded conversation has been told, so that it is not repeated every turn. */
  readonly #told = new WeakMap<AbortSignal, Set<string>>();

  /** `work` receives a function and not a list, because a server may start late or change its tools. */
  async use<T>(
    turn: Turn,
    work: (tools: () => Tool[], expand: ExpandPrompt) => Promise<T>,
    scopes?: readonly Scope[],
  ): Promise<T> {
    try {
      const servers = await this.#acquireServers(turn, scopes);
      const toolsOf = (server: McpServer): Tool[] => wrapTools(server, () => connect(server, turn), turn);
      // Duplicates are dropped, since providers reject a request that has the same tool name twice.
      const all = (): Tool[] => [...new Map(servers.flatMap(toolsOf).map((tool) => [tool.name, tool])).values()];
      const names = (): string[] => readConfig(turn).servers.map(({ name }) => name);
      return await work(all, (name, argument) => expandPrompt(turn, names(), servers, name, argument));
    } finally {
      this.#pool.release(turn);
    }
  }

  /** Starts the machine's servers, which need no approval, so that their prompts are known before the first message. */
  async listCommands(turn: Turn): Promise<CustomCommand[]> {
    const lists = readConfig(turn).servers.map(async (config) => {
      const found = this.#findServer(config, turn);
      const server = found ?? (config.scope === 'machine' ? this.#pool.add(config, turn) : undefined);
      if (server && (!found || server.waitedMs > 0)) {
        // The server records a failure, which `/mcp` and the next turn report.
        const started = server.connect(() => {}).catch(() => {});
        await Promise.race([started, sleep(Math.max(0, MENU_WAIT_MS - server.waitedMs), undefined, { ref: false })]);
      }
      return listPromptCommands(config.name, server);
    });
    this.#pool.release(turn);
    return (await Promise.all(lists)).flat();
  }

  complete(turn: Turn, command: string, argument: string): Promise<ArgumentCompletion[]> {
    const servers = readConfig(turn).servers.flatMap((config) => this.#findServer(config, turn) ?? []);
    return completePrompt(servers, command, argument);
  }

  async describe(turn: Turn, scopes: readonly Scope[] = ALL_SCOPES): Promise<ServerReport> {
    const { servers, problems, ignored, notes, disabled } = readConfig(turn);
    const enabled = servers.map((config) =>
      !scopes.includes(config.scope)
        ? describeUnused(config.name, config.scope, 'left to the agent')
        : describeStatus(
            config,
            this.#findServer(config, turn),
            this.#approvalOf(config, turn),
            ignored.get(config.name),
          ),
    );
    const off = [...disabled].map(([name, scope]) => describeUnused(name, scope, 'disabled'));
    return {
      servers: [...(await Promise.all(enabled)), ...off],
      problems: [...problems, ...notes.map(({ sentence }) => sentence)],
    };
  }

  /** Runs as a turn of its own, because a workspace's server may need an approval. */
  async restart(turn: Turn, scopes: readonly Scope[] = ALL_SCOPES): Promise<TurnOutcome> {
    const name = turn.task?.argument ?? '';
    const { servers, disabled } = readConfig(turn);
    const config = servers.find((each) => each.name === name);
    const fail = (sentence: string): TurnOutcome => ({ status: 'failed', sentence: redact(sentence, turn.settings()) });
    const file = disabled.get(name);
    if (file) return fail(`The MCP server ${name} is disabled: enable it in the ${file}'s list first.`);
    if (!config) return fail(`There is no usable MCP server ${name}: /mcp lists them.`);
    if (!scopes.includes(config.scope))
      return fail(`The agent runs the MCP server ${name} itself, so belay cannot restart it.`);
    try {
      this.#approvals.delete(startCall(config, turn).id);
      const server = this.#pool.acquire(config, turn) ?? (await this.#startIfPermitted(config, turn));
      if (!server) return { status: 'done' };
      this.#pool.stopReplaced(server, turn.workspace);
      await unlessAborted(
        server.disconnect().then(() => server.connect(() => {})),
        turn.signal,
      );
      const { state, detail } = await describeStatus(config, server, undefined, undefined);
      notify(turn, `The MCP server ${name} is ${state}: ${detail}.`, 'info');
      return { status: 'done' };
    } catch (error) {
      return turn.signal.aborted
        ? { status: 'done' }
        : fail(`The MCP server ${name} did not start (${messageOf(error)}).`);
    } finally {
      this.#pool.release(turn);
    }
  }

  #approvalOf(config: ConfiguredServer, turn: Turn): Approval | undefined {
    return this.#approvals.get(startCall(config, turn).id);
  }

  #findServer(config: ConfiguredServer, turn: Turn): McpServer | undefined {
    return this.#approvalOf(config, turn) === 'denied' ? undefined : this.#pool.find(config, turn);
  }

  async #acquireServers(turn: Turn, scopes: readonly Scope[] = ALL_SCOPES): Promise<McpServer[]> {
    const mcpConfig = readConfig(turn);
    for (const problem of mcpConfig.problems) notify(turn, problem);
    for (const { sentence } of mcpConfig.notes) this.#notifyOnce(turn, sentence);
    const wanted = mcpConfig.servers.filter(
      (config) => scopes.includes(config.scope) && this.#approvalOf(config, turn) !== 'denied',
    );
    const borrowed = wanted.map((config) => this.#pool.acquire(config, turn));
    this.#pool.stopUnused(turn.workspace);

    const servers: McpServer[] = [];
    for (const [index, config] of wanted.entries()) {
      const server = borrowed[index] ?? (await this.#startIfPermitted(config, turn));
      if (server) servers.push(server);
    }
    const notices = await Promise.all(servers.map((server) => waitUntilReady(server, turn)));
    for (const notice of notices) if (notice) notify(turn, notice);
    for (const { config, leftOut, tools } of servers) {
      const unmatched = listUnmatchedNames(tools, config.definition).join(', ');
      if (unmatched)
        this.#notifyOnce(turn, `The MCP server ${config.name} has no ${unmatched}, which its entry lists.`);
      const ignored = mcpConfig.ignored.get(config.name);
      if (ignored) this.#notifyOnce(turn, `In the entry of the MCP server ${config.name}, ${ignored}.`);
      if (leftOut.length > 0)
        this.#notifyOnce(turn, `These tools of the MCP server ${config.name} are left out: ${leftOut.join(', ')}.`);
    }
    return servers;
  }

  #notifyOnce(turn: Turn, sentence: string): void {
    const told = this.#told.get(turn.unloaded) ?? new Set<string>();
    if (turn.subAgent || told.has(sentence)) return;
    this.#told.set(turn.unloaded, told.add(sentence));
    notify(turn, sentence);
  }

  async #startIfPermitted(config: ConfiguredServer, turn: Turn): Promise<McpServer | undefined> {
    if (config.scope === 'workspace') {
      const call = startCall(config, turn);
      this.#approvals.set(call.id, 'asked');
      if (!(await turn.permit(call).finally(() => this.#approvals.delete(call.id)))) {
        if (!turn.signal.aborted) this.#approvals.set(call.id, 'denied');
        return undefined;
      }
      turn.report({
        type: 'result',
        call: call.id,
        result: { status: 'ok', text: 'It may start.', summary: 'allowed' },
      });
    }
    // Another conversation may have started it while the question waited.
    return this.#pool.acquire(config, turn) ?? this.#pool.add(config, turn);
  }
}

function readConfig(turn: Turn): McpConfig {
  const { BELAY_HOME } = turn.settings();
  return BELAY_HOME ? readServerList(BELAY_HOME, turn.workspace) : NO_SERVERS;
}

function startCall(config: ConfiguredServer, turn: Turn): ToolCall {
  const { name, definition } = config;
  const digest = digestJson(config);
  const target = 'url' in definition ? { url: definition.url } : { command: targetOf(definition) };
  return {
    id: `start_${turn.subAgent?.parent ?? turn.conversation}_${digest.slice(0, 16)}`,
    tool: 'mcp',
    subject: `start ${name}`,
    action: { kind: 'start', server: name, shown: formatDefinition(definition), digest, ...target },
  };
}

/** Resolves with a notice if the turn has to continue without the server. */
async function waitUntilReady(server: McpServer, turn: Turn): Promise<string | undefined> {
  if (turn.signal.aborted) return undefined;
  const { name } = server.config;
  const late = `The MCP server ${name} is slow to answer, so the turn goes on: its tools will join when it is ready.`;
  try {
    const connected = server.check().then(() => connect(server, turn));
    const timeout = sleep(Math.max(0, START_WAIT_MS - server.waitedMs), late, { ref: false });
    return await unlessAborted(Promise.race([connected.then(() => undefined), timeout]), turn.signal);
  } catch (error) {
    const cause = messageOf(error);
    return `The MCP server ${name} did not start (${cause}), so its tools are left out: the next message tries again.`;
  }
}

function connect(server: McpServer, turn: Turn): Promise<McpConnection> {
  return server.connect((why) =>
    notify(turn, `The MCP server ${server.config.name} was lost (${why}); starting it again.`),
  );
}
