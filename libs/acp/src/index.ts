// Other agents, over the Agent Client Protocol. All but their names loads when one first runs.
import type { OutsideAgents, TurnOutcome } from '@belay/agent';
import { installedAgents } from './catalogue.ts';
import type { Pool } from './pool.ts';

export { findAgent, installedAgents } from './catalogue.ts';
export { GUARD_SEES } from './sentences.ts';

/** `version` is belay's, which each agent is told. */
export function outsideAgents(version: string): OutsideAgents {
  let pool: Promise<Pool> | undefined;
  return {
    installed: installedAgents,
    async run(name, turn): Promise<TurnOutcome> {
      pool ??= import('./pool.ts').then(({ Pool }) => new Pool(version));
      return (await pool).run(name, turn);
    },
    release: async (conversation) => (await pool)?.release(conversation),
  };
}
