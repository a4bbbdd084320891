// The OpenCode plugin. It checks OpenCode's tool calls with belay's guard, and offers some belay commands as tools.
import { fileURLToPath } from 'node:url';
import { BelayProcess } from './opencode/belay-process.ts';
import { isWrapped, type McpEntry } from './opencode/settings-entry.ts';
import { createTools } from './opencode/tools.ts';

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

interface PluginInput {
  readonly directory: string;
  readonly client?: { readonly tui: { showToast(request: { readonly body: object }): Promise<unknown> } };
}

const TOAST_MS = 30_000;

async function server({ directory, client }: PluginInput, { command }: Options = {}): Promise<object> {
  const belay = new BelayProcess(command ?? [fileURLToPath(new URL('./belay.js', import.meta.url))], directory);
  let servers: [string, McpEntry][] = [];
  const callId = ({ sessionID, callID }: ToolUse): string => `${sessionID} ${callID}`;
  /** The variables of the model's running commands. OpenCode also asks for those of the user's own. */
  const commands = new Map<string, Record<string, string>>();
  const showWaiting = (message: string): void =>
    void client?.tui.showToast({ body: { message, variant: 'warning', duration: TOAST_MS } }).catch(() => {});

  return {
    tool: createTools(belay, showWaiting),
    async config(settings: { readonly mcp?: Record<string, McpEntry>; shell?: string }): Promise<void> {
      servers = Object.entries(settings.mcp ?? {}).sort(([a], [b]) => b.length - a.length);
      const { shell } = await belay.ask({ type: 'shell', shell: settings.shell ?? process.env.SHELL ?? '' });
      if (shell) settings.shell = shell;
    },
    async 'tool.execute.before'(use: ToolUse, { args }: { readonly args: unknown }): Promise<void> {
      const { tool } = use;
      const [prefix, entry] = servers.find(([name]) => tool.startsWith(`${name}_`) && tool !== 'apply_patch') ?? [];
      // `mcp wrap` will check this call, and checking it here too would give it two receipts.
      if (entry && isWrapped(entry)) return;
      const name = prefix ? tool.slice(prefix.length + 1) : tool;
      const { refusal, env } = await belay.ask({ type: 'before', call: callId(use), tool, name, args });
      if (refusal) throw new Error(refusal);
      if (tool === 'bash') commands.set(callId(use), { ...env, BELAY_GUARDED_SHELL: '1' });
    },
    async 'shell.env'(use: ToolUse, { env }: { readonly env: Record<string, string> }): Promise<void> {
      Object.assign(env, commands.get(callId(use)));
    },
    async 'tool.execute.after'(use: ToolUse, result?: ToolResult): Promise<void> {
      commands.delete(callId(use));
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

export default { id: 'belay', server };
