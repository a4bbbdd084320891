// The kinds of sub-agent that a turn can start: two of belay's own, and those that the user has defined.
import { type AgentDefinition, loadAgentDefinitions } from '@belay/setup';
import type { Turn } from '../agent.ts';
import { findTurnRoots } from '../setup/turn-roots.ts';
import type { SubAgentKind } from './task.ts';
import { selectTools } from './tool-names.ts';

export interface OfferedKind extends SubAgentKind {
  readonly definition?: AgentDefinition;
}

export const GENERAL = 'general';

const BUILT_IN: readonly OfferedKind[] = [
  { name: GENERAL, description: 'has your tools', prompt: '', allowsTool: () => true },
  {
    name: 'explore',
    description: 'only reads and searches',
    prompt: 'You can only read. Search widely, and report what you found with paths and line numbers.',
    allowsTool: ({ readOnly }) => readOnly === true,
  },
];

/** A definition replaces a built-in kind of the same name. */
export async function listKinds(turn: Turn): Promise<OfferedKind[]> {
  const roots = findTurnRoots(turn);
  const defined = (await loadAgentDefinitions(roots)).agents.map(toKind);
  return [...new Map([...BUILT_IN, ...defined].map((kind) => [kind.name.toLowerCase(), kind])).values()];
}

function toKind(definition: AgentDefinition): OfferedKind {
  const { name, description, prompt } = definition;
  return { name, description, prompt, definition, allowsTool: selectTools(definition) };
}
