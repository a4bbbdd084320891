// The two agents that belay ships: one loop and one set of tools, with a real model or a scripted one.
import type { Agent, Turn, TurnOutcome } from './agent.ts';
import type { Servers } from './mcp/servers.ts';
import { modelName } from './models/choice.ts';
import type { Tool } from './tools/tool.ts';

/** `extraTools` are those of other projects, which are offered beside the agent's own and its MCP servers'. */
export function builtInAgent(extraTools: () => Promise<readonly Tool[]> = async () => []): Agent {
  let servers: Promise<Servers> | undefined;
  return {
    model: modelName,
    async run(turn: Turn): Promise<TurnOutcome> {
      servers ??= import('./mcp/servers.ts').then(({ Servers }) => new Servers());
      const [{ runTurn }, { openModel }] = await Promise.all([import('./loop.ts'), import('./models/adapter.ts')]);
      const extra = await extraTools();
      return (await servers).lend(turn, (served) => runTurn(turn, openModel, () => [...extra, ...served()]));
    },
  };
}

export function demoAgent(): Agent {
  return {
    model: () => 'scripted demo',
    async run(turn: Turn): Promise<TurnOutcome> {
      const [{ runTurn }, { demoModel }] = await Promise.all([import('./loop.ts'), import('./models/demo.ts')]);
      return runTurn(turn, async () => demoModel());
    },
  };
}
