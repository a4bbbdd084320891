// Reads the current version of a path from the disk, without running git.
import { accessSync, constants, readdirSync, readFileSync, readlinkSync, type Stats } from 'node:fs';
import { MAX_FILE_MIB } from '@belay/workspace';
import { EXECUTABLE, FILE, folderWith, LINK, UNRECORDED, type Version } from './change.ts';
import { MIB } from './limits.ts';
import { foldersOf, type Name, pathOf, statsWithin, textOf } from './names.ts';
import { hashOf } from './objects.ts';

export interface Present {
  /** Undefined if the path does not exist. */
  readonly version: Version | undefined;
  readonly bytes?: Buffer;
}

export const fileVersion = (hash: string, permissions: number): Version => ({
  mode: permissions & 0o100 ? EXECUTABLE : FILE,
  hash,
  permissions: permissions & 0o777,
});

export const unrecordedVersion = ({ ino, size, mtimeMs }: Stats): Version => ({
  mode: UNRECORDED,
  hash: `${ino} ${size} ${Math.floor(mtimeMs)}`,
});

export function canRecord(path: Buffer, stats: Stats): boolean {
  if (!stats.isFile() || stats.size > MAX_FILE_MIB * MIB) return false;
  try {
    accessSync(path, constants.R_OK);
    return true;
  } catch {
    return false;
  }
}

/**
 * The reader returns undefined for a path that cannot be examined, and for a pipe or a socket. It caches folders, so
 * use it for one pass.
 */
export function presentIn(workspace: string): (name: Name) => Present | undefined {
  const stat = statsWithin(workspace);
  const listings = new Map<Name, Set<string>>();
  const normal = (name: Name): string => textOf(name).normalize();
  // On a case-insensitive disk, a file whose name changed only in case can still be opened by its old name.
  const isSpelledSo = (name: Name): boolean => {
    const folder = foldersOf(name).at(-1) ?? '.';
    const listing = listings.get(folder) ?? new Set(readdirSync(pathOf(workspace, folder), 'latin1').map(normal));
    listings.set(folder, listing);
    return listing.has(normal(name.slice(name.lastIndexOf('/') + 1)));
  };
  return (name) => {
    try {
      const stats = stat(name);
      return stats && isSpelledSo(name) ? read(pathOf(workspace, name), stats) : { version: undefined };
    } catch {
      return undefined;
    }
  };
}

function read(path: Buffer, stats: Stats): Present | undefined {
  if (stats.isDirectory()) return { version: folderWith(stats.mode & 0o7777) };
  if (stats.isSymbolicLink()) {
    const bytes = readlinkSync(path, { encoding: 'buffer' });
    return { version: { mode: LINK, hash: hashOf(bytes) }, bytes };
  }
  if (!stats.isFile()) return undefined;
  if (!canRecord(path, stats)) return { version: unrecordedVersion(stats) };
  const bytes = readFileSync(path);
  return { version: fileVersion(hashOf(bytes), stats.mode), bytes };
}
