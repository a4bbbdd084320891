// A SQLite database is several files, which are sound only as they were at one moment.
import type { Name } from './names.ts';

const SUFFIXES = ['-wal', '-shm', '-journal'];

/** The database that a file of this name would be part of. For any other file, itself. */
export function databaseOf(name: Name): Name {
  const suffix = SUFFIXES.find((each) => name.endsWith(each));
  return suffix ? name.slice(0, -suffix.length) : name;
}

export const filesOfDatabase = (name: Name): Name[] => ['', ...SUFFIXES].map((suffix) => databaseOf(name) + suffix);
