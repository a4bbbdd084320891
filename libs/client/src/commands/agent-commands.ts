// An outside agent's own slash commands, which go to it as messages.
import type { Status } from '@belay/conversation';
import type { Command } from './command.ts';

export const commandOfAgent = (name: string): Command => ({
  name,
  description: '',
  run: ({ send }, argument) => send(`/${name} ${argument}`.trimEnd()),
});

/** One that has the name of one of belay's goes by its agent's name too, as `/claude:status`. */
export function agentCommands({ agent, offers }: Status, own: readonly Command[]): Command[] {
  return (agent ? (offers?.commands ?? []) : []).map(({ name, description, hint }) => ({
    ...commandOfAgent(name),
    name: own.some((command) => command.name === name.toLowerCase()) ? `${agent}:${name}` : name,
    description: `${agent}: ${description}${hint ? ` (${hint})` : ''}`,
  }));
}
