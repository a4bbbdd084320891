// Chooses which ignored files to record (W1): small files and small folders, within a separate budget.
import { hasSecretName, isRebuildable, listIfSmall } from '@belay/workspace';
import { databaseOf } from './databases.ts';
import { MAX_IGNORED_FILES, MAX_IGNORED_MIB, MIB } from './limits.ts';
import { foldersOf, type Name, pathOf, statsWithin } from './names.ts';
import { paced } from './paced.ts';
import type { Site } from './sites.ts';

export interface Chosen {
  readonly files: Name[];
  /** The files and folders that are not recorded. */
  readonly leftOut: Name[];
}

interface Contents extends Chosen {
  readonly bytes: number;
}

/**
 * A folder or a database is recorded either completely or not at all. Files with secrets get the budget first, and then
 * the paths nearest the top of the workspace.
 */
export async function chooseIgnored(site: Site, roots: readonly Name[], signal: AbortSignal): Promise<Chosen> {
  const chosen: Chosen = { files: [], leftOut: [] };
  const room = { files: MAX_IGNORED_FILES, bytes: MAX_IGNORED_MIB * MIB };
  const contentsOf = measurerIn(site);
  const groups = [...Map.groupBy(roots, databaseOf)].map(([first, names]) => {
    return { names, rank: hasSecretName(first) ? -1 : foldersOf(first).length };
  });
  groups.sort((one, other) => one.rank - other.rank);
  for await (const { names } of paced(groups, signal)) {
    const parts = room.files > 0 ? names.flatMap((name) => contentsOf(name) ?? []) : [];
    const files = parts.flatMap((part) => part.files);
    const bytes = parts.reduce((sum, part) => sum + part.bytes, 0);
    if (parts.length < names.length || files.length > room.files || bytes > room.bytes) {
      chosen.leftOut.push(...names);
      continue;
    }
    room.files -= Math.max(files.length, 1);
    room.bytes -= bytes;
    chosen.files.push(...files);
    chosen.leftOut.push(...parts.flatMap((part) => part.leftOut));
  }
  return chosen;
}

function measurerIn({ workspace, bounds }: Site): (name: Name) => Contents | undefined {
  const stat = statsWithin(workspace);
  return (name) => {
    try {
      const stats = stat(name);
      if (!stats?.isDirectory()) return { files: [name], leftOut: [], bytes: stats?.size ?? 0 };
      const path = pathOf(workspace, name);
      const folder = isRebuildable(path, true) ? undefined : listIfSmall(path);
      if (!folder) return undefined;
      const files = folder.entries.flatMap((entry) => (entry.isFolder ? [] : `${name}/${entry.name}`));
      const leftOut = folder.left.map((left) => `${name}/${left}`);
      return { files: files.filter((file) => !bounds.isBeyond(file)), leftOut, bytes: folder.bytes };
    } catch {
      return undefined;
    }
  };
}
