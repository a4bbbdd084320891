// /quit: closes the window.
import type { Command } from '../command.ts';

export const quit: Command = {
  name: 'quit',
  description: 'close this window; a running turn goes on',
  run: ({ quit }): void => quit(),
};
