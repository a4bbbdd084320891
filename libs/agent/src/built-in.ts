// The agents that belay ships: the built-in agent, and the task that runs `!command`.
import { MCP_RESTART_TASK } from '@belay/conversation';
import type { CustomCommand } from '@belay/wire';
import type { Agent, ContextReport, ServerReport, Turn, TurnOutcome } from './agent.ts';
import type { ToolVerdicts } from './mcp/tool-offer.ts';
import type { McpTools } from './mcp/turn-tools.ts';
import { chooseModel, modelName } from './models/config.ts';
import { listModels } from './models/list-models.ts';
import type { OpenModel } from './models/model.ts';
import type { Jobs } from './tools/shell/jobs.ts';
import type { Tool } from './tools/tool.ts';

export interface BuiltInOptions {
  /** Tools from other libs, offered alongside the agent's own and those of MCP servers. */
  extraTools?(): Promise<readonly Tool[]>;
  /** The folder of belay's manual. */
  readonly manual?: string;
}

export function builtInAgent({ extraTools, manual }: BuiltInOptions = {}): Agent {
  let servers: Promise<McpTools> | undefined;
  let openModel: OpenModel | undefined;
  const loaded = new WeakMap<AbortSignal, Jobs>();
  const learned = new WeakMap<AbortSignal, ToolVerdicts>();
  const lastServed = new WeakMap<AbortSignal, () => Tool[]>();
  const loadServers = (): Promise<McpTools> => {
    servers ??= import('./mcp/turn-tools.ts').then(({ McpTools }) => new McpTools());
    return servers;
  };
  return {
    model: modelName,
    offers: listModels,
    async checkModel(settings): Promise<string | undefined> {
      const chosen = chooseModel(settings);
      return typeof chosen === 'string' ? chosen : undefined;
    },
    findLocalModels: async (settings) => (await import('./models/find-local-models.ts')).findLocalModels(settings),
    async listCommands(turn: Turn): Promise<CustomCommand[]> {
      const [{ listCustomCommands }, mcp] = await Promise.all([import('./setup/list-commands.ts'), loadServers()]);
      return listCustomCommands(turn, mcp.listCommands(turn));
    },
    async describeServers(turn: Turn): Promise<ServerReport> {
      const report = await (await loadServers()).describe(turn);
      return { ...report, problems: [...report.problems, ...(learned.get(turn.unloaded)?.reasons ?? [])] };
    },
    completeArgument: async (turn, command, argument) => (await loadServers()).complete(turn, command, argument),
    async describeContext(turn: Turn): Promise<ContextReport> {
      const [{ describeContext }, { builtInTools }, { Jobs }, { modelOpener }, { withSubAgents }] = await Promise.all([
        import('./setup/describe-context.ts'),
        import('./tools/index.ts'),
        import('./tools/shell/jobs.ts'),
        import('./models/adapter.ts'),
        import('./sub-agents/turn-tools.ts'),
      ]);
      openModel ??= modelOpener();
      const own = [...builtInTools(new Jobs(turn.folder, turn.signal), turn), ...((await extraTools?.()) ?? [])];
      const tools = (await withSubAgents(turn, () => own))();
      return describeContext(turn, { openModel, manual, tools, served: lastServed.get(turn.unloaded)?.() ?? [] });
    },
    async run(turn: Turn): Promise<TurnOutcome> {
      if (turn.task?.name === MCP_RESTART_TASK) return (await loadServers()).restart(turn);
      const [{ runTurn }, { Jobs }, { modelOpener }, { generateTitle, untitledMessage }] = await Promise.all([
        import('./loop.ts'),
        import('./tools/shell/jobs.ts'),
        import('./models/adapter.ts'),
        import('./title.ts'),
      ]);
      openModel ??= modelOpener();
      const jobs = loaded.get(turn.unloaded) ?? new Jobs(turn.folder, turn.unloaded);
      loaded.set(turn.unloaded, jobs);
      const options = { openModel, jobs, manual };
      if (turn.task) return runTurn(turn, options);

      const verdicts = learned.get(turn.unloaded) ?? { leftOut: new Set(), cleared: new Set(), reasons: [] };
      learned.set(turn.unloaded, verdicts);
      const extra = (await extraTools?.()) ?? [];
      const message = !turn.subAgent && untitledMessage(turn);
      const outcome = await (await loadServers()).use(turn, (served, expandPrompt) => {
        lastServed.set(turn.unloaded, served);
        return runTurn(turn, { ...options, verdicts, expandPrompt, moreTools: () => [...extra, ...served()] });
      });
      // The title is requested after the turn, because a local model answers one request at a time.
      if (message && outcome.status === 'done') void generateTitle(turn, options.openModel, message);
      return outcome;
    },
  };
}

export function shellTask(): Agent {
  return { model: () => undefined, run: async (turn) => (await import('./shell-task.ts')).runShell(turn) };
}
