// A SQLite file with a schema version and migrations, whose failures are refusals.
import { DatabaseSync, type SQLInputValue, type StatementSync } from 'node:sqlite';
import { messageOf, refusals } from '@belay/wire';
import { diskRefusal, SQLITE_BUSY, sqliteCodeOf } from './failure.ts';
import { touchPrivately } from './private-file.ts';

const BUSY_TIMEOUT_MS = 10_000;

/** `synced` survives a power loss. `lazy` survives a killed process, and costs no wait for the disk. */
export type Durability = 'synced' | 'lazy';

/** Parameters are a plain `?`. Node 22 takes `?1` for a name, and binds nothing to it. */
export class Database {
  readonly #path: string;
  readonly #db: DatabaseSync;
  readonly #statements = new Map<string, StatementSync>();
  #durability: Durability = 'synced';
  #inTransaction = false;

  /** Each migration takes the schema one version on. A released one never changes. */
  constructor(path: string, migrations: readonly string[]) {
    this.#path = path;
    try {
      if (path !== ':memory:') touchPrivately(path);
      this.#db = new DatabaseSync(path);
      this.#db.exec(`PRAGMA busy_timeout = ${BUSY_TIMEOUT_MS}; PRAGMA synchronous = FULL; PRAGMA fullfsync = ON`);
      this.#db.exec('PRAGMA secure_delete = FAST');
      if (this.#version() !== migrations.length) this.#migrate(migrations);
    } catch (error) {
      throw diskRefusal(path, error);
    }
  }

  get<Row>(sql: string, ...values: SQLInputValue[]): Row | undefined {
    return this.#attempt(() => this.#prepare(sql).get(...values) as Row | undefined);
  }

  all<Row>(sql: string, ...values: SQLInputValue[]): Row[] {
    return this.#attempt(() => this.#prepare(sql).all(...values) as Row[]);
  }

  /** Returns how many rows changed. Outside a transaction it is synced. */
  run(sql: string, ...values: SQLInputValue[]): number {
    return this.transaction('synced', () => Number(this.#prepare(sql).run(...values).changes));
  }

  /** Inside another transaction it is simply part of that one. */
  transaction<T>(durability: Durability, work: () => T): T {
    if (this.#inTransaction) return this.#attempt(work);
    return this.#attempt(() => {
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
        // After some failures, a full disk among them, SQLite has rolled back already.
        if (this.#db.isTransaction) this.#db.exec('ROLLBACK');
        throw error;
      } finally {
        this.#inTransaction = false;
      }
    });
  }

  /** Gives up to so many free pages back to the file system. False once there are none left. */
  shrink(pages: number = Number.MAX_SAFE_INTEGER): boolean {
    const free = (): number => this.get<{ freelist_count: number }>('PRAGMA freelist_count')?.freelist_count ?? 0;
    const before = free();
    // Through the log, which is where the file is cut. A reader elsewhere puts that off, and is not waited for.
    this.#attempt(() => {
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
    // Asked before anything is written, and again under the lock, since another process may be migrating too.
    if (pending().length > 0) this.#useWal();
    this.transaction('synced', () => {
      for (const migration of pending()) this.#db.exec(migration);
      this.#db.exec(`PRAGMA user_version = ${migrations.length}`);
    });
  }

  /** Two processes that both change the journal mode can deadlock, and then SQLite fails one without waiting. */
  #useWal(): void {
    const deadline = Date.now() + BUSY_TIMEOUT_MS;
    for (;;) {
      try {
        this.#db.exec('PRAGMA auto_vacuum = INCREMENTAL; PRAGMA journal_mode = WAL');
        return;
      } catch (error) {
        if (sqliteCodeOf(error) !== SQLITE_BUSY || Date.now() > deadline) throw error;
      }
    }
  }

  #prepare(sql: string): StatementSync {
    const statement = this.#statements.get(sql) ?? this.#db.prepare(sql);
    this.#statements.set(sql, statement);
    return statement;
  }

  #attempt<T>(work: () => T): T {
    try {
      return work();
    } catch (error) {
      throw sqliteCodeOf(error) === undefined ? error : diskRefusal(this.#path, error);
    }
  }
}

/** What SQLite finds wrong with a file, whatever its schema. */
export function damageIn(path: string): string | undefined {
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
