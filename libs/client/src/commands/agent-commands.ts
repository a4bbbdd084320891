// An outside agent's own slash commands, which are sent to it as messages.
import type { Status } from '@belay/conversation';
import type { Command } from './command.ts';

export const agentCommand = (name: string): Command => ({
  name,
  description: '',
  run: ({ send }, argument) => send(`/${name} ${argument}`.trimEnd()),
});

/** A command whose name clashes with one of belay's gets the agent's name as a prefix, as in `/claude:status`. */
export function agentCommands({ agent, offers }: Status, own: readonly Command[]): Command[] {
  return (agent ? (offers?.commands ?? []) : []).map(({ name, description, hint }) => ({
    ...agentCommand(name),
    name: own.some((command) => command.name === name.toLowerCase()) ? `${agent}:${name}` : name,
    description: `${agent}: ${description}${hint ? ` (${hint})` : ''}`,
  }));
}
