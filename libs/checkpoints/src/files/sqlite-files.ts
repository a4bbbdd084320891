// A SQLite database is several files, which are consistent only if they are all saved or restored together.
import type { FileName } from './file-name.ts';

const SUFFIXES = ['-wal', '-shm', '-journal'];

/** Returns the main file for a `-wal`, `-shm` or `-journal` file. Any other name is returned unchanged. */
export function mainDatabaseFile(name: FileName): FileName {
  const suffix = SUFFIXES.find((each) => name.endsWith(each));
  return suffix ? name.slice(0, -suffix.length) : name;
}

export const listDatabaseFiles = (name: FileName): FileName[] =>
  ['', ...SUFFIXES].map((suffix) => mainDatabaseFile(name) + suffix);
