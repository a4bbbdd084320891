// Outside agents, over the Agent Client Protocol (ACP). Only their names are loaded until one first runs.
import type { OutsideAgents, TurnOutcome } from '@belay/agent';
import { installedAgents } from './find-agent.ts';
import type { AgentPool } from './pool.ts';

export { findAgent, installedAgents } from './find-agent.ts';
export { GUARD_SEES } from './messages.ts';

/** `version` is belay's version, which is sent to each agent. */
export function outsideAgents(version: string): OutsideAgents {
  let pool: Promise<AgentPool> | undefined;
  return {
    installed: installedAgents,
    async run(name, turn): Promise<TurnOutcome> {
      pool ??= import('./pool.ts').then(({ AgentPool }) => new AgentPool(version));
      return (await pool).run(name, turn);
    },
    release: async (conversation) => (await pool)?.release(conversation),
  };
}
