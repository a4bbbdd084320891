// The table of slash commands, which every surface shares.
import { final } from '@belay/wire';
import type { Completion } from '../view.ts';
import type { Command, CommandContext } from './command.ts';
import { help } from './help.ts';
import { newConversation } from './new.ts';
import { older } from './older.ts';
import { quit } from './quit.ts';
import { status } from './status.ts';

export type { CommandContext };

const COMMANDS: readonly Command[] = [help(() => COMMANDS), newConversation, older, status, quit];

/** A path such as `/etc/hosts` is no command, so a message can start with one. */
const COMMAND = /^\/([a-z]+)(?:\s+(.*))?$/is;

export const isCommand = (text: string): boolean => COMMAND.test(text);

/** `accepted` is called first, and not at all for a command that does not exist, so that its text is kept. */
export async function runCommand(text: string, context: CommandContext, accepted: () => void): Promise<void> {
  const [, name = '', argument = ''] = COMMAND.exec(text) ?? [];
  const command = COMMANDS.find((each) => each.name === name.toLowerCase());
  if (!command) {
    throw final('no-command', `There is no /${name}: /help lists the commands, and a space in front sends it as text.`);
  }
  accepted();
  await command.run(context, argument.trim());
}

export function completeCommand(text: string): Completion[] {
  const matches = COMMANDS.filter(({ name }) => text.startsWith('/') && `/${name}`.startsWith(text.toLowerCase()));
  return matches.map(({ name, description }) => ({ text: `/${name}`, label: `/${name}`, description }));
}
