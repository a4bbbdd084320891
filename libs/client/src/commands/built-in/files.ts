// /files: shows a file or a folder of the engine's machine.
import type { RemoteFiles } from '../../remote/remote-files.ts';
import { parsePath } from '../../text/paths.ts';
import { formatSize } from '../../text/size.ts';
import type { Completion } from '../../view/surface-api.ts';
import type { Command } from '../command.ts';

const MAX_COMPLETIONS = 200;

export const files: Command = {
  name: 'files',
  description: "browse the other machine's files, or open one of them here",
  async run({ remoteFiles, say }, argument): Promise<void> {
    const { machine, workspace } = remoteFiles;
    const opening = remoteFiles.viewer();
    if (!opening) return say(`This conversation is on this machine, so its paths are already yours: see ${workspace}.`);
    const path = await withoutLineNumber(argument.replace(/^(["'`])(.*)\1$/s, '$2'), remoteFiles);
    if (path) say(`Fetching ${path} from ${machine}…`);
    say(await (await opening).show(path));
  },
  async complete({ remoteFiles }, argument): Promise<Completion[]> {
    if (remoteFiles.isLocal || !remoteFiles.reachable) return [];
    const parent = argument.slice(0, argument.lastIndexOf('/') + 1);
    const match = argument.slice(parent.length).toLowerCase();
    const { rows } = await remoteFiles.list(parent, { match }).catch(() => ({ rows: [] }));
    return rows
      .filter(({ name, kind }) => kind !== 'other' && name.toLowerCase().startsWith(match))
      .slice(0, MAX_COMPLETIONS)
      .map(({ name, size }): Completion => {
        if (size === undefined) return { text: `/files ${parent}${name}/`, label: `${name}/`, next: 'offer' };
        return { text: `/files ${parent}${name}`, label: name, description: formatSize(size), next: 'run' };
      });
  },
};

/** A reply may name a file as `src/a.ts:12`, but a real file name can end like that too. */
async function withoutLineNumber(written: string, remoteFiles: RemoteFiles): Promise<string> {
  const path = parsePath(written) ?? written;
  const isWholeName = path === written || (remoteFiles.reachable && (await remoteFiles.stat([written])).has(written));
  return isWholeName ? written : path;
}
