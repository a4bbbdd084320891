// /files: shows a file or a folder of the engine's machine.
import { sizeOf } from '../size.ts';
import type { Completion } from '../view.ts';
import type { Command } from './command.ts';

const MOST_COMPLETIONS = 200;

export const files: Command = {
  name: 'files',
  description: "browse the other machine's files, or open one of them here",
  async run({ window, say }, argument): Promise<void> {
    const { machine, workspace } = window.far;
    const opening = window.viewer();
    if (!opening) return say(`This conversation is on this machine, so its paths are already yours: see ${workspace}.`);
    const path = argument.replace(/^(["'`])(.*)\1$/s, '$2');
    if (path) say(`Fetching ${path} from ${machine}…`);
    say(await (await opening).show(path));
  },
  async complete({ window: { far, isLocal } }, argument): Promise<Completion[]> {
    if (isLocal || !far.reachable) return [];
    const parent = argument.slice(0, argument.lastIndexOf('/') + 1);
    const match = argument.slice(parent.length).toLowerCase();
    const { rows } = await far.list(parent, { match }).catch(() => ({ rows: [] }));
    return rows
      .filter(({ name, kind }) => kind !== 'other' && name.toLowerCase().startsWith(match))
      .slice(0, MOST_COMPLETIONS)
      .map(({ name, size }): Completion => {
        if (size === undefined) return { text: `/files ${parent}${name}/`, label: `${name}/`, next: 'offer' };
        return { text: `/files ${parent}${name}`, label: name, description: sizeOf(size), next: 'run' };
      });
  },
};
