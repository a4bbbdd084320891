// A SQLite database is several files, which are consistent only if they are all saved or restored together.
import type { Name } from './names.ts';

const SUFFIXES = ['-wal', '-shm', '-journal'];

/** Returns the main file for a `-wal`, `-shm` or `-journal` file. Any other name is returned unchanged. */
export function databaseOf(name: Name): Name {
  const suffix = SUFFIXES.find((each) => name.endsWith(each));
  return suffix ? name.slice(0, -suffix.length) : name;
}

export const filesOfDatabase = (name: Name): Name[] => ['', ...SUFFIXES].map((suffix) => databaseOf(name) + suffix);
