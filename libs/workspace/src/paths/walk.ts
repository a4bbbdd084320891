// Lists everything under a folder, breadth first, without following symlinks.
import { type Dirent, readdirSync } from 'node:fs';

export interface WalkEntry {
  /** The path relative to the folder, decoded as Latin-1 because a name need not be UTF-8. */
  readonly name: string;
  readonly path: Buffer;
  readonly isFolder: boolean;
}

/** Entries that `skip` matches are neither listed nor entered. Folders that cannot be read go to `unreadable`. */
export function* walk(
  folder: Buffer,
  skip: (name: string, entry: Dirent) => boolean,
  unreadable?: (name: string) => void,
): Generator<WalkEntry> {
  const root = `${folder.toString('latin1')}/`;
  const prefixes = [''];
  for (const prefix of prefixes) {
    let entries: Dirent[] = [];
    try {
      entries = readdirSync(Buffer.from(root + prefix, 'latin1'), { encoding: 'latin1', withFileTypes: true });
    } catch {
      unreadable?.(prefix.slice(0, -1));
    }
    for (const entry of entries) {
      const name = prefix + entry.name;
      if (skip(name, entry)) continue;
      if (entry.isDirectory()) prefixes.push(`${name}/`);
      yield { name, path: Buffer.from(root + name, 'latin1'), isFolder: entry.isDirectory() };
    }
  }
}
