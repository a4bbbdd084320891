// Gets a turn its MCP servers' tools. Whatever goes wrong with a server is a notice, and the turn goes on without it.
import { setTimeout as sleep } from 'node:timers/promises';
import { messageOf } from '@belay/wire';
import { redact } from '@belay/workspace';
import type { ToolCall, Turn } from '../agent.ts';
import type { Tool } from '../tools/tool.ts';
import { inFull, targetOf } from './definition.ts';
import type { McpConnection } from './link.ts';
import { digestOf, Pool } from './pool.ts';
import { type Named, readRoster } from './roster.ts';
import type { Server } from './server.ts';
import { toolOf, unlessStopped } from './tool.ts';

/** How long after a server began to start a turn will still wait for it. */
const PATIENCE_MS = 20_000;

export class Servers {
  readonly #pool = new Pool();
  /** Each start that was denied, with its conversation, which is not asked again. */
  readonly #denied = new Set<string>();

  /** `work` gets a function, because a server may start late or change its tools. */
  async lend<T>(turn: Turn, work: (tools: () => Tool[]) => Promise<T>): Promise<T> {
    try {
      const servers = await this.#gather(turn);
      const toolsOf = (server: Server): Tool[] =>
        server.offers.map((offer) => toolOf(server.named.name, offer, () => connect(server, turn)));
      // A provider refuses a request that has one name twice.
      return await work(() => [...new Map(servers.flatMap(toolsOf).map((tool) => [tool.name, tool])).values()]);
    } finally {
      this.#pool.giveBack(turn);
    }
  }

  async #gather(turn: Turn): Promise<Server[]> {
    const { BELAY_HOME } = turn.settings();
    if (!BELAY_HOME) return [];
    const roster = readRoster(BELAY_HOME, turn.workspace);
    for (const problem of roster.problems) notify(turn, problem);
    const wanted = roster.servers.filter((named) => !this.#denied.has(startOf(named, turn).id));
    const borrowed = wanted.map((named) => this.#pool.borrow(named, turn));
    this.#pool.sweep(turn.workspace);

    const servers: Server[] = [];
    for (const [index, named] of wanted.entries()) {
      const server = borrowed[index] ?? (await this.#admit(named, turn));
      if (server) servers.push(server);
    }
    const troubles = await Promise.all(servers.map((server) => ready(server, turn)));
    for (const trouble of troubles) if (trouble) notify(turn, trouble);
    return servers;
  }

  async #admit(named: Named, turn: Turn): Promise<Server | undefined> {
    if (named.scope === 'workspace') {
      const call = startOf(named, turn);
      if (!(await turn.permit(call))) {
        if (!turn.signal.aborted) this.#denied.add(call.id);
        return undefined;
      }
      turn.report({
        type: 'result',
        call: call.id,
        result: { status: 'ok', text: 'It may start.', summary: 'allowed' },
      });
    }
    // Another conversation may have started it while the question waited.
    return this.#pool.borrow(named, turn) ?? this.#pool.add(named, turn);
  }
}

function startOf(named: Named, turn: Turn): ToolCall {
  const { name, definition } = named;
  const digest = digestOf(named);
  const target = 'url' in definition ? { url: definition.url } : { command: targetOf(definition) };
  return {
    id: `start_${turn.conversation}_${digest.slice(0, 16)}`,
    tool: 'mcp',
    subject: `start ${name}`,
    action: { kind: 'start', server: name, shown: inFull(definition), digest, ...target },
  };
}

/** Resolves with a sentence if the turn has to go on without it. */
async function ready(server: Server, turn: Turn): Promise<string | undefined> {
  if (turn.signal.aborted) return undefined;
  const { name } = server.named;
  const late = `The MCP server ${name} is slow to answer, so the turn goes on: its tools will join when it is ready.`;
  try {
    const linked = server.check().then(() => connect(server, turn));
    const patience = sleep(Math.max(0, PATIENCE_MS - server.waitedMs), late, { ref: false });
    return await unlessStopped(Promise.race([linked.then(() => undefined), patience]), turn.signal);
  } catch (error) {
    const cause = messageOf(error);
    return `The MCP server ${name} did not start (${cause}), so its tools are left out: see \`belay mcp list\`.`;
  }
}

function connect(server: Server, turn: Turn): Promise<McpConnection> {
  return server.link((why) =>
    notify(turn, `The MCP server ${server.named.name} was lost (${why}); starting it again.`),
  );
}

function notify(turn: Turn, sentence: string): void {
  if (!turn.signal.aborted) turn.report({ type: 'notice', sentence: redact(sentence, turn.settings()) });
}
