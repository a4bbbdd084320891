// Lists a workspace's folders, which git does not track.
import { tryLstat, walk } from '@belay/workspace';
import type { FileName } from '../files/file-name.ts';
import type { WorkspaceContext } from '../store/workspace-queue.ts';
import { timeSlice } from '../time-slice.ts';

interface FolderListing {
  /** Each folder with its permissions. */
  readonly folders: [FileName, number][];
  readonly unreadable: FileName[];
  /** Every `.git` entry. Their contents are not listed. */
  readonly repositories: FileName[];
}

export async function listFolders(context: WorkspaceContext, leftOut: ReadonlySet<FileName>): Promise<FolderListing> {
  const { workspace, filter, signal } = context;
  const found: FolderListing = { folders: [], unreadable: [], repositories: [] };
  const entries = walk(
    Buffer.from(workspace),
    (name, entry) => {
      if (entry.name === '.git') found.repositories.push(name);
      return entry.name === '.git' || !entry.isDirectory() || leftOut.has(name) || filter.isOutside(`${name}/`);
    },
    (name) => found.unreadable.push(name),
  );
  for await (const { name, path } of timeSlice(entries, signal)) {
    const stats = tryLstat(path);
    if (stats) found.folders.push([name, stats.mode & 0o7777]);
  }
  return found;
}
