// /files: shows a file or a folder of the engine's machine.
import type { FarFiles } from '../far/far-files.ts';
import { pathOf } from '../text/paths.ts';
import { sizeOf } from '../text/size.ts';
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
    const path = await withoutLineNumber(argument.replace(/^(["'`])(.*)\1$/s, '$2'), window.far);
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

/** A reply names a file as `src/a.ts:12`, but a file's own name can end that way too. */
async function withoutLineNumber(written: string, far: FarFiles): Promise<string> {
  const path = pathOf(written) ?? written;
  const isWholeName = path === written || (far.reachable && (await far.stat([written])).has(written));
  return isWholeName ? written : path;
}
