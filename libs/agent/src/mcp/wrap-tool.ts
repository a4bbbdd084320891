// Wraps one of an MCP server's tools as a tool of the built-in agent.
import { messageOf } from '@belay/wire';
import { redact } from '@belay/workspace';
import type { Tool as McpTool } from '@modelcontextprotocol/client';
import type { ToolResult, Turn } from '../agent.ts';
import { type Tool, type ToolContext, ToolFailure } from '../tools/tool.ts';
import type { McpConnection } from './connection.ts';
import { digestJson } from './pool.ts';
import { toErrorResult, toToolResult } from './result.ts';
import { type PortableSchema, toPortableSchema } from './schema.ts';
import type { McpServer } from './server.ts';
import { filterTools } from './tool-filter.ts';

/** The strictest provider's limit on a tool's name. */
const MAX_NAME = 64;
const MAX_SERVER_NAME = 32;
const MAX_DESCRIPTION = 4000;
const MAX_PROGRESS = 64 * 1024;

/** A turn lists its tools several times in each step. */
const schemas = new WeakMap<McpTool, PortableSchema>();

type Connect = () => Promise<McpConnection>;

export function wrapTools({ config, tools, instructions }: McpServer, connect: Connect, turn: Turn): Tool[] {
  const server = { name: config.name, instructions: instructions && shorten(instructions.trim()) };
  return filterTools(tools, config.definition).map((tool) => ({
    ...wrapTool(config.name, tool, connect, turn),
    server,
  }));
}

const shorten = (text: string): string =>
  (text.length > MAX_DESCRIPTION ? `${text.slice(0, MAX_DESCRIPTION)} [The rest is left out.]` : text).toWellFormed();

function wrapTool(server: string, tool: McpTool, connect: Connect, turn: Turn): Tool {
  const schema = schemas.get(tool) ?? toPortableSchema(tool.inputSchema);
  schemas.set(tool, schema);
  const { parameters, rule, originalNames } = schema;
  const planCall: Tool['plan'] = async (args, context) => ({
    subject: Object.keys(args).length > 0 ? JSON.stringify(args) : '',
    action: { kind: 'external', name: tool.name, args },
    async run(): Promise<ToolResult> {
      const connection = await unlessAborted(connect(), context.signal).catch((error) => {
        throw new ToolFailure(`The MCP server ${server} did not start (${messageOf(error)}), so nothing ran.`);
      });
      try {
        const caller = { turn, call: context.call };
        return toToolResult(await connection.call(tool.name, args, caller, progressReporter(context)), context);
      } catch (error) {
        if (context.signal.aborted) throw error;
        if (!connection.closeReason) return toErrorResult(error, context);
        const text = `The MCP server ${server} was lost during this call (${connection.closeReason}), which may have run.`;
        return { status: 'unknown', text };
      }
    },
  });
  const restoreNames = (args: object): Record<string, unknown> =>
    Object.fromEntries(Object.entries(args).map(([name, value]) => [originalNames.get(name) ?? name, value]));
  return {
    name: safeToolName(server, tool.name),
    description: [tool.description ?? tool.title ?? tool.name, rule ?? []].flat().map(shorten).join('\n\n'),
    parameters,
    plan: (args, context) => planCall(restoreNames(args), context),
  };
}

/** Rejects when the signal aborts, without cancelling the work. */
export function unlessAborted<T>(work: Promise<T>, signal: AbortSignal): Promise<T> {
  return new Promise((resolve, reject) => {
    const stop = (): void => reject(signal.reason);
    if (signal.aborted) stop();
    signal.addEventListener('abort', stop);
    void work.then(resolve, reject).finally(() => signal.removeEventListener('abort', stop));
  });
}

/** A name that has to be changed gets a digest as a suffix, so that two names never collide. */
function safeToolName(server: string, tool: string): string {
  const wanted = `${server}__${tool}`;
  // A long server name would leave no room for the tool's.
  const short = wanted.length > MAX_NAME ? `${server.slice(0, MAX_SERVER_NAME)}__${tool}` : wanted;
  const safe = short.replace(/[^\w-]/g, '_').replace(/^[\d-]/, '_$&');
  return safe === wanted && safe.length <= MAX_NAME
    ? safe
    : `${safe.slice(0, MAX_NAME - 7)}_${digestJson(wanted).slice(0, 6)}`;
}

function progressReporter(context: ToolContext): (text: string) => void {
  let shown = 0;
  return (text) => {
    shown += text.length + 1;
    if (shown <= MAX_PROGRESS) context.output(redact(`${text}\n`, context.settings));
  };
}
