// A SQLite database with versioned migrations. SQLite's errors are thrown as refusals.
import { DatabaseSync, type SQLInputValue, type StatementSync } from 'node:sqlite';
import { messageOf, refusals } from '@belay/wire';
import { ensurePrivateFile } from './atomic-write.ts';
import { diskRefusal, SQLITE_BUSY, sqliteErrorCode } from './errors.ts';

const BUSY_TIMEOUT_MS = 10_000;

/** A `synced` write survives a power loss. A `lazy` one skips the wait for the disk, and survives only a crash. */
export type Durability = 'synced' | 'lazy';

export class Database {
  readonly #path: string;
  readonly #db: DatabaseSync;
  readonly #statements = new Map<string, StatementSync>();
  #durability: Durability = 'synced';
  #inTransaction = false;

  /** Each migration advances the schema by one version. Never change a migration that has been released. */
  constructor(path: string, migrations: readonly string[]) {
    this.#path = path;
    try {
      if (path !== ':memory:') ensurePrivateFile(path);
      this.#db = new DatabaseSync(path);
      this.#db.exec(`PRAGMA busy_timeout = ${BUSY_TIMEOUT_MS}; PRAGMA synchronous = FULL; PRAGMA fullfsync = ON`);
      this.#db.exec('PRAGMA secure_delete = FAST');
      if (this.#version() !== migrations.length) this.#migrate(migrations);
    } catch (error) {
      throw diskRefusal(path, error);
    }
  }

  get isInTransaction(): boolean {
    return this.#inTransaction;
  }

  get<Row>(sql: string, ...values: SQLInputValue[]): Row | undefined {
    return this.#translateErrors(() => this.#prepare(sql).get(...values) as Row | undefined);
  }

  all<Row>(sql: string, ...values: SQLInputValue[]): Row[] {
    return this.#translateErrors(() => this.#prepare(sql).all(...values) as Row[]);
  }

  /** Returns the number of changed rows. Outside a transaction, the write is synced. */
  run(sql: string, ...values: SQLInputValue[]): number {
    return this.transaction('synced', () => Number(this.#prepare(sql).run(...values).changes));
  }

  /** A nested call joins the enclosing transaction. */
  transaction<T>(durability: Durability, work: () => T): T {
    if (this.#inTransaction) return this.#translateErrors(work);
    return this.#translateErrors(() => {
      if (durability !== this.#durability) {
        this.#db.exec(`PRAGMA synchronous = ${durability === 'synced' ? 'FULL' : 'NORMAL'}`);
        this.#durability = durability;
      }
      this.#prepare('BEGIN IMMEDIATE').run();
      this.#inTransaction = true;
      try {
        const result = work();
        this.#prepare('COMMIT').run();
        return result;
      } catch (error) {
        // After some failures, such as a full disk, SQLite has already rolled back.
        if (this.#db.isTransaction) this.#db.exec('ROLLBACK');
        throw error;
      } finally {
        this.#inTransaction = false;
      }
    });
  }

  /** Returns up to `pages` free pages to the file system. The result is true if another call could free more. */
  shrink(pages: number = Number.MAX_SAFE_INTEGER): boolean {
    const free = (): number => this.get<{ freelist_count: number }>('PRAGMA freelist_count')?.freelist_count ?? 0;
    const before = free();
    // The file is truncated at a WAL checkpoint. A reader in another process postpones that, and is not waited for.
    this.#translateErrors(() => {
      this.#db.exec(`PRAGMA incremental_vacuum(${Math.min(pages, before)}); PRAGMA busy_timeout = 0`);
      this.#db.exec(`PRAGMA wal_checkpoint(TRUNCATE); PRAGMA busy_timeout = ${BUSY_TIMEOUT_MS}`);
    });
    return free() > 0 && free() < before;
  }

  close(): void {
    this.#db.close();
  }

  #version(): number {
    return this.get<{ user_version: number }>('PRAGMA user_version')?.user_version ?? 0;
  }

  #migrate(migrations: readonly string[]): void {
    const pending = (): readonly string[] => {
      const version = this.#version();
      if (version > migrations.length) throw refusals.storeTooNew(this.#path);
      return migrations.slice(version);
    };
    // Another process may be migrating too, so the version is checked again inside the transaction.
    if (pending().length > 0) this.#useWal();
    this.transaction('synced', () => {
      for (const migration of pending()) this.#db.exec(migration);
      this.#db.exec(`PRAGMA user_version = ${migrations.length}`);
    });
  }

  /** Retries, because two processes that change the journal mode can deadlock, and SQLite then fails one at once. */
  #useWal(): void {
    const deadline = Date.now() + BUSY_TIMEOUT_MS;
    for (;;) {
      try {
        this.#db.exec('PRAGMA auto_vacuum = INCREMENTAL; PRAGMA journal_mode = WAL');
        return;
      } catch (error) {
        if (sqliteErrorCode(error) !== SQLITE_BUSY || Date.now() > deadline) throw error;
      }
    }
  }

  #prepare(sql: string): StatementSync {
    const known = this.#statements.get(sql);
    if (known) return known;
    // Node 22 binds nothing to `?1`. Refusing it on every runtime lets any test find the mistake.
    if (/\?\d/.test(sql)) throw new Error(`Write SQL parameters as a plain ?, with no number: ${sql}`);
    const statement = this.#db.prepare(sql);
    this.#statements.set(sql, statement);
    return statement;
  }

  #translateErrors<T>(work: () => T): T {
    try {
      return work();
    } catch (error) {
      throw sqliteErrorCode(error) === undefined ? error : diskRefusal(this.#path, error);
    }
  }
}

/** Runs SQLite's integrity check on a file of any schema. Returns the first problem, or undefined if there is none. */
export function findDamage(path: string): string | undefined {
  let db: DatabaseSync | undefined;
  try {
    db = new DatabaseSync(path);
    db.exec(`PRAGMA busy_timeout = ${BUSY_TIMEOUT_MS}`);
    const found = String(db.prepare('PRAGMA quick_check(1)').get()?.quick_check);
    return found === 'ok' ? undefined : found;
  } catch (error) {
    return messageOf(error);
  } finally {
    db?.close();
  }
}
