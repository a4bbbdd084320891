// !command: runs the user's own shell command on the engine's machine.
import { commandRefusals } from '@belay/wire';
import type { Command } from '../command.ts';

export const shell: Command = {
  name: '!',
  description: "run a command on the engine's machine",
  run({ task }, argument): Promise<void> {
    if (argument === '') throw commandRefusals.noCommand();
    return task('shell', argument);
  },
};
