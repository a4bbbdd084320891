// The table of slash commands, which every surface shares.
import { final } from '@belay/wire';
import type { Completion } from '../view.ts';
import { attach } from './attach.ts';
import type { Command, CommandContext } from './command.ts';
import { files } from './files.ts';
import { help } from './help.ts';
import { newConversation } from './new.ts';
import { older } from './older.ts';
import { quit } from './quit.ts';
import { status } from './status.ts';

export type { CommandContext };

const COMMANDS: readonly Command[] = [help(() => COMMANDS), attach, files, newConversation, older, status, quit];

/** A path such as `/etc/hosts` is no command, so a message can start with one. */
const COMMAND = /^\/([a-z]+)(?:\s+(.*))?$/is;

export const isCommand = (text: string): boolean => COMMAND.test(text);

/** `type` is given what the composer should hold next. It is not called for a command that fails at once. */
export async function runCommand(text: string, context: CommandContext, type: (draft: string) => void): Promise<void> {
  const { name, command, argument } = parse(text);
  if (!command) {
    throw final('no-command', `There is no /${name}: /help lists the commands, and a space in front sends it as text.`);
  }
  let draft = '';
  const prompt = (start: string): void => {
    draft = start;
  };
  const running = command.run({ ...context, prompt }, argument?.trim() ?? '');
  type(draft);
  await running;
}

export async function completeCommand(text: string, context: CommandContext): Promise<readonly Completion[]> {
  const { command, argument } = parse(text);
  if (argument !== undefined) return (await command?.complete?.(context, argument)) ?? [];
  const matches = COMMANDS.filter(({ name }) => text.startsWith('/') && `/${name}`.startsWith(text.toLowerCase()));
  return matches.map(({ name, description }) => ({ text: `/${name}`, label: `/${name}`, description, next: 'run' }));
}

function parse(text: string): { readonly name: string; readonly command?: Command; readonly argument?: string } {
  const [, name = '', argument] = COMMAND.exec(text) ?? [];
  return { name, argument, command: COMMANDS.find((each) => each.name === name.toLowerCase()) };
}
