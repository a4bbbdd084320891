// /help

import { columns } from './columns.ts';
import type { Command } from './command.ts';

export const help = (all: () => readonly Command[]): Command => ({
  name: 'help',
  description: 'list the commands and keys',
  run({ say, keys }): void {
    const commands = all().map(({ name, description }): [string, string] => [`/${name}`, description]);
    say(columns([...commands, ...keys]));
  },
});
