// Lists a workspace's folders, which git does not track.
import { walk } from '@belay/workspace';
import type { Name } from './names.ts';
import { paced } from './paced.ts';
import type { Site } from './sites.ts';
import { statsOf } from './stamps.ts';

export interface Folders {
  /** Each folder with its permissions. */
  readonly folders: [Name, number][];
  readonly unreadable: Name[];
  /** Every `.git` entry. Their contents are not listed. */
  readonly repositories: Name[];
}

export async function listFolders(
  { workspace, bounds }: Site,
  leftOut: ReadonlySet<Name>,
  signal: AbortSignal,
): Promise<Folders> {
  const found: Folders = { folders: [], unreadable: [], repositories: [] };
  const entries = walk(
    Buffer.from(workspace),
    (name, entry) => {
      if (entry.name === '.git') found.repositories.push(name);
      return entry.name === '.git' || !entry.isDirectory() || leftOut.has(name) || bounds.isBeyond(`${name}/`);
    },
    (name) => found.unreadable.push(name),
  );
  for await (const { name, path } of paced(entries, signal)) {
    const stats = statsOf(path);
    if (stats) found.folders.push([name, stats.mode & 0o7777]);
  }
  return found;
}
