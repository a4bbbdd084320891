// The OpenCode plugin. It checks OpenCode's tool calls with belay's guard, and offers some belay commands as tools.
import { fileURLToPath } from 'node:url';
import { BelayProcess } from './opencode/belay-process.ts';
import { isWrapped, type McpEntry } from './opencode/settings-entry.ts';

interface ToolUse {
  readonly tool: string;
  readonly sessionID: string;
  readonly callID: string;
}

/** A part of an OpenCode message: either a tool call with its status, or the end of a model call with its cost. */
interface Part extends ToolUse {
  readonly type: string;
  readonly state?: { readonly status: string };
  readonly cost?: number;
}

interface ToolResult {
  readonly isError?: boolean;
  readonly metadata?: { readonly exit?: number };
}

interface Options {
  /** The command that runs belay. The default is the copy next to this file. */
  readonly command?: readonly string[];
}

/** Only read-only commands are offered, because OpenCode can be configured to approve tool calls automatically. */
const COMMANDS: Readonly<Record<string, { description: string; args?: Readonly<Record<string, string>> }>> = {
  status: { description: "Show belay's spend against budget, and how many calls were allowed and denied." },
  doctor: { description: "Check belay's runtime, store, keys, policy and receipts." },
  replay: {
    description: 'List and verify the signed receipts of recent tool calls.',
    args: { span: 'How far back, such as 10m or 1h' },
  },
  'policy lint': { description: 'Check the policies that are in force here.' },
  'policy check': {
    description: 'Explain what the policy would say to a call, without making it.',
    args: { tool: 'Such as bash or read', subject: 'The command, the path, or the arguments as JSON' },
  },
  'mcp list': { description: "List the MCP servers of belay's own agent." },
};

async function server({ directory }: { readonly directory: string }, { command }: Options = {}): Promise<object> {
  const belay = new BelayProcess(command ?? [fileURLToPath(new URL('./belay.js', import.meta.url))], directory);
  let servers: [string, McpEntry][] = [];
  const callId = ({ sessionID, callID }: ToolUse): string => `${sessionID} ${callID}`;

  return {
    tool: createTools(belay),
    async config({ mcp = {} }: { readonly mcp?: Record<string, McpEntry> }): Promise<void> {
      servers = Object.entries(mcp).sort(([a], [b]) => b.length - a.length);
    },
    async 'tool.execute.before'(use: ToolUse, { args }: { readonly args: unknown }): Promise<void> {
      const { tool } = use;
      const [prefix, entry] = servers.find(([name]) => tool.startsWith(`${name}_`) && tool !== 'apply_patch') ?? [];
      // `mcp wrap` will check this call, and checking it here too would give it two receipts.
      if (entry && isWrapped(entry)) return;
      const name = prefix ? tool.slice(prefix.length + 1) : tool;
      const { refusal } = await belay.ask({ type: 'before', call: callId(use), tool, name, args });
      if (refusal) throw new Error(refusal);
    },
    async 'tool.execute.after'(use: ToolUse, result?: ToolResult): Promise<void> {
      const outcome = result?.isError || result?.metadata?.exit ? 'failed' : 'ok';
      await belay.ask({ type: 'after', call: callId(use), outcome });
    },
    async event({ event }: { readonly event: { type: string; properties: { part?: Part } } }): Promise<void> {
      const part = event.type === 'message.part.updated' ? event.properties.part : undefined;
      // OpenCode does not call `tool.execute.after` for a tool that throws.
      if (part?.state?.status === 'error') await belay.ask({ type: 'after', call: callId(part), outcome: 'failed' });
      if (part?.type === 'step-finish' && part.cost) await belay.ask({ type: 'spend', cost: part.cost });
    },
    dispose: async (): Promise<void> => belay.close(),
  };
}

function createTools(belay: BelayProcess): Record<string, object> {
  const tools = Object.entries(COMMANDS).map(([command, { description, args = {} }]) => {
    const schemas = Object.entries(args).map(([name, description]) => [name, { type: 'string', description }]);
    const execute = (given: Record<string, unknown>, { abort }: { abort: AbortSignal }): Promise<string> =>
      belay.run([...command.split(' '), '--', ...Object.keys(args).map((name) => String(given[name]))], abort);
    return [`belay_${command.replace(' ', '_')}`, { description, args: Object.fromEntries(schemas), execute }];
  });
  return Object.fromEntries(tools);
}

export default { id: 'belay', server };
