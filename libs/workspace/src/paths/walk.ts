// Lists all that is under a folder, nearest first, without following links.
import { type Dirent, readdirSync } from 'node:fs';

export interface WalkEntry {
  /** From the folder, with one character for each byte, since a name need not be UTF-8. */
  readonly name: string;
  readonly path: Buffer;
  readonly isFolder: boolean;
}

/** What `skip` names is neither listed nor entered. A folder that cannot be read goes to `unreadable`. */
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
