// A file lock that the kernel releases when its holder dies, implemented as an exclusive SQLite transaction.
import { existsSync } from 'node:fs';
import { DatabaseSync } from 'node:sqlite';
import { ensurePrivateFile } from './atomic-write.ts';
import { diskRefusal, SQLITE_BUSY, sqliteErrorCode } from './errors.ts';

/** Processes that start together each hold a shared lock briefly, so without a short wait all of them could fail. */
const BUSY_TIMEOUT_MS = 250;

export interface Lock {
  release(): void;
}

/** Undefined if the lock is already held. Keep a reference to the result: garbage collection releases the lock. */
export function takeLock(path: string): Lock | undefined {
  let db: DatabaseSync | undefined;
  try {
    ensurePrivateFile(path);
    db = new DatabaseSync(path);
    db.exec(`PRAGMA busy_timeout = ${BUSY_TIMEOUT_MS}; PRAGMA journal_mode = MEMORY; BEGIN EXCLUSIVE`);
    return { release: () => db?.close() };
  } catch (error) {
    db?.close();
    if (sqliteErrorCode(error) === SQLITE_BUSY) return undefined;
    throw diskRefusal(path, error);
  }
}

export function isLocked(path: string): boolean {
  if (!existsSync(path)) return false;
  let db: DatabaseSync | undefined;
  try {
    db = new DatabaseSync(path, { readOnly: true });
    // Deno's default is to wait 5 s for the lock.
    db.exec('PRAGMA busy_timeout = 0; PRAGMA schema_version');
    return false;
  } catch (error) {
    return sqliteErrorCode(error) === SQLITE_BUSY;
  } finally {
    db?.close();
  }
}
