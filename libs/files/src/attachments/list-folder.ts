// Decides which files and links of an attached folder are sent, and which are left out.
import { lstat } from 'node:fs/promises';
import { dirname, relative } from 'node:path';
import { codeOf } from '@belay/home';
import { folderRefusals } from '@belay/wire';
import {
  FolderTally,
  type Homes,
  isInGitFolder,
  isPlainPath,
  isSecretFile,
  listUnignored,
  realPath,
} from '@belay/workspace';
import { unreadableRefusal } from './pick-files.ts';

const MAX_NAMES_SHOWN = 10;

export interface FolderEntry {
  readonly path: string;
  /** The path relative to the folder. */
  readonly name: string;
  /** Set for a link: its target, relative to the link. */
  readonly target?: string;
}

interface FolderListing {
  readonly entries: readonly FolderEntry[];
  /** Sentences that name what was left out, apart from what git ignores. */
  readonly notices: readonly string[];
}

/** Throws a refusal if the folder is over a limit, or has nothing to send. */
export async function listFolder(source: string, homes: Homes): Promise<FolderListing> {
  const root = realPath(source);
  if (isInGitFolder(root)) throw folderRefusals.empty(source);
  const tally = new FolderTally(source);
  const entries: FolderEntry[] = [];
  const leftOut = new Map<string, string[]>();
  const leaveOut = (name: string, why: string): void => {
    leftOut.set(why, [...(leftOut.get(why) ?? []), name]);
  };
  for await (const path of listUnignored(root, homes)) {
    const name = relative(root, path);
    if (!isPlainPath(name)) continue;
    const stats = await lstat(path).catch((error: unknown) => {
      if (codeOf(error) !== 'ENOENT' && codeOf(error) !== 'ENOTDIR') throw unreadableRefusal(path, error);
    });
    if (!stats && name.includes('\uFFFD')) leaveOut(name, 'names that are not UTF-8');
    if (stats?.isSymbolicLink()) {
      const real = realPath(path);
      if (real === root || isPlainPath(relative(root, real))) {
        tally.add(name, 0);
        entries.push({ path, name, target: relative(dirname(path), real) || '.' });
      } else leaveOut(name, 'links that lead out');
    } else if (isSecretFile(path)) leaveOut(name, 'secrets');
    else if (stats?.isFile()) {
      tally.add(name, stats.size);
      entries.push({ path, name });
    }
  }
  if (tally.isEmpty) throw folderRefusals.empty(source);
  return { entries, notices: [...leftOut].map(([why, names]) => `Left out of ${source} as ${why}: ${list(names)}.`) };
}

function list(names: readonly string[]): string {
  const more = names.length - MAX_NAMES_SHOWN;
  return names.slice(0, MAX_NAMES_SHOWN).join(', ') + (more > 0 ? ` and ${more} more` : '');
}
