// File system reads that treat a path which is missing or unreadable as absent.
import { type Dirent, lstatSync, type PathLike, readdirSync, type Stats } from 'node:fs';

export function tryLstat(path: PathLike): Stats | undefined {
  try {
    return lstatSync(path, { throwIfNoEntry: false });
  } catch {
    return undefined;
  }
}

export function tryList(folder: PathLike): Dirent[] {
  try {
    return readdirSync(folder, { withFileTypes: true });
  } catch {
    return [];
  }
}
