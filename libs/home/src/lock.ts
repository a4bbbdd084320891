// A lock that the kernel frees when its holder dies: an exclusive SQLite transaction on a file of its own.
import { existsSync } from 'node:fs';
import { DatabaseSync } from 'node:sqlite';
import { diskRefusal, SQLITE_BUSY, sqliteCodeOf } from './failure.ts';
import { touchPrivately } from './private-file.ts';

/** Takers that start together each hold a shared lock for a moment, and without a wait both could fail. */
const PATIENCE_MS = 250;

export interface Lock {
  release(): void;
}

/** Undefined when another holds it. Keep the lock reachable: collecting it frees it. */
export function takeLock(path: string): Lock | undefined {
  let db: DatabaseSync | undefined;
  try {
    touchPrivately(path);
    db = new DatabaseSync(path);
    db.exec(`PRAGMA busy_timeout = ${PATIENCE_MS}; PRAGMA journal_mode = MEMORY; BEGIN EXCLUSIVE`);
    return { release: () => db?.close() };
  } catch (error) {
    db?.close();
    if (sqliteCodeOf(error) === SQLITE_BUSY) return undefined;
    throw diskRefusal(path, error);
  }
}

export function isLocked(path: string): boolean {
  if (!existsSync(path)) return false;
  let db: DatabaseSync | undefined;
  try {
    db = new DatabaseSync(path, { readOnly: true });
    // Deno would wait 5 s for the lock.
    db.exec('PRAGMA busy_timeout = 0; PRAGMA schema_version');
    return false;
  } catch (error) {
    return sqliteCodeOf(error) === SQLITE_BUSY;
  } finally {
    db?.close();
  }
}
