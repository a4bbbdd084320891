// /move: goes on with the conversation on another machine.
import type { Completion } from '../../view/surface-api.ts';
import type { Command, CommandContext } from '../command.ts';

export const move: Command = {
  name: 'move',
  description: 'move this conversation and its work to another machine',
  takesArgument: true,
  async run({ moves, prompt, session }, argument): Promise<void> {
    if (argument === '') prompt('/move ');
    const { mover } = await moves.load();
    await (argument === '' ? mover.sayWhere(session) : mover.run(session, argument));
  },
  complete: listTargets,
};

async function listTargets({ moves, session }: CommandContext, argument: string): Promise<Completion[]> {
  const targets = await (await moves.load()).mover.listTargets(session);
  const typed = argument.trim().toLowerCase();
  return targets.flatMap(({ name, address }): Completion[] => {
    const label = address === undefined ? 'here' : name;
    const description = address === undefined ? `this machine, ${name}` : address === name ? undefined : address;
    // Enter only completes a name that is partly typed, so that it never starts a move to an unmeant machine.
    const next = label === typed ? 'run' : undefined;
    return label.startsWith(typed) ? [{ text: `/move ${label}`, label, description, next }] : [];
  });
}
