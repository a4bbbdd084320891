// The two agents that belay ships: one loop and one set of tools, with a real model or a scripted one.
import type { Agent, Turn, TurnOutcome } from './agent.ts';
import { modelName } from './models/choice.ts';

export function builtInAgent(): Agent {
  return {
    model: modelName,
    async run(turn: Turn): Promise<TurnOutcome> {
      const [{ runTurn }, { openModel }] = await Promise.all([import('./loop.ts'), import('./models/adapter.ts')]);
      return runTurn(turn, openModel);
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
