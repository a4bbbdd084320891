// The agents that belay ships: the built-in one, the demo's with a scripted model, and the task behind `!command`.
import type { Agent, Turn, TurnOutcome } from './agent.ts';
import type { Servers } from './mcp/servers.ts';
import { modelName } from './models/choice.ts';
import type { OpenModel } from './models/model.ts';
import { offersFor } from './models/offers.ts';
import type { Jobs } from './tools/jobs.ts';
import type { Tool } from './tools/tool.ts';

export interface BuiltInOptions {
  /** Those of other projects, which are offered beside the agent's own and its MCP servers'. */
  extraTools?(): Promise<readonly Tool[]>;
  /** The folder of belay's manual. */
  readonly manual?: string;
}

export function builtInAgent({ extraTools, manual }: BuiltInOptions = {}): Agent {
  let servers: Promise<Servers> | undefined;
  let openModel: OpenModel | undefined;
  const loaded = new WeakMap<AbortSignal, Jobs>();
  return {
    model: modelName,
    offers: offersFor,
    async run(turn: Turn): Promise<TurnOutcome> {
      const [{ runTurn }, { Jobs }, { modelOpener }, { entitle, untitledMessage }] = await Promise.all([
        import('./loop.ts'),
        import('./tools/jobs.ts'),
        import('./models/adapter.ts'),
        import('./title.ts'),
      ]);
      openModel ??= modelOpener();
      const jobs = loaded.get(turn.unloaded) ?? new Jobs(turn.folder, turn.unloaded);
      loaded.set(turn.unloaded, jobs);
      const kit = { openModel, jobs, manual };
      if (turn.task) return runTurn(turn, kit);

      servers ??= import('./mcp/servers.ts').then(({ Servers }) => new Servers());
      const extra = (await extraTools?.()) ?? [];
      const untitled = untitledMessage(turn);
      const outcome = await (await servers).lend(turn, (served) =>
        runTurn(turn, { ...kit, moreTools: () => [...extra, ...served()] }),
      );
      // Afterwards, since a local model answers one request at a time.
      if (untitled && outcome.status === 'done') void entitle(turn, kit.openModel, untitled);
      return outcome;
    },
  };
}

export function demoAgent(): Agent {
  return {
    model: () => 'scripted demo',
    async run(turn: Turn): Promise<TurnOutcome> {
      if (turn.task) return { status: 'failed', sentence: 'The demo has no model to do that with: set a key first.' };
      const [{ runTurn }, { Jobs }, { demoModel }] = await Promise.all([
        import('./loop.ts'),
        import('./tools/jobs.ts'),
        import('./models/demo.ts'),
      ]);
      return runTurn(turn, { openModel: async () => demoModel(), jobs: new Jobs(turn.folder, turn.signal) });
    },
  };
}

export function shellTask(): Agent {
  return { model: () => undefined, run: async (turn) => (await import('./shell.ts')).runShell(turn) };
}
