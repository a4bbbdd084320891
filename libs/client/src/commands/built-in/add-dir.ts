// /add-dir: adds a folder of the engine's machine to the workspace.
import type { Command } from '../command.ts';

export const addDir: Command = {
  name: 'add-dir',
  description: "let the agent work in another folder of the engine's machine",
  run({ session, prompt }, argument): void | Promise<void> {
    const path = argument.replace(/^(["'])(.*)\1$/s, '$2');
    return path === '' ? prompt('/add-dir ') : session.request({ kind: 'add-dir', path });
  },
};
