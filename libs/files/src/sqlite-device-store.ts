// A device's replicas, drafts and outbox, in a SQLite key-value table (`shelf`) that all of its windows share.
import { rmSync } from 'node:fs';
import type { DeviceStore, StoreChange } from '@belay/client';
import type { Home } from '@belay/home';
import { Database, type Durability, isLocked, type Lock, takeLock } from '@belay/home';

const MIGRATIONS = ['CREATE TABLE shelf (key TEXT PRIMARY KEY, value BLOB NOT NULL)'];

const keyRange = (prefix: string): [string, string] => [prefix, `${prefix}\u{10ffff}`];

export class SqliteDeviceStore implements DeviceStore {
  readonly #home: Home;
  readonly #db: Database;
  readonly #locks = new Map<string, Lock | undefined>();

  constructor(home: Home) {
    this.#home = home;
    this.#db = new Database(home.deviceStore, MIGRATIONS);
  }

  async get(key: string): Promise<Uint8Array | undefined> {
    return this.#db.get<{ value: Uint8Array }>('SELECT value FROM shelf WHERE key = ?', key)?.value;
  }

  async list(prefix: string): Promise<[string, Uint8Array][]> {
    const sql = 'SELECT key, value FROM shelf WHERE key >= ? AND key < ? ORDER BY key';
    const rows = this.#db.all<{ key: string; value: Uint8Array }>(sql, ...keyRange(prefix));
    return rows.map(({ key, value }) => [key, value]);
  }

  async write(changes: readonly StoreChange[], durability: Durability): Promise<void> {
    this.#db.transaction(durability, () => {
      for (const [key, value] of changes) {
        if (value) this.#db.run('INSERT OR REPLACE INTO shelf VALUES (?, ?)', key, value);
        else this.#db.run('DELETE FROM shelf WHERE key = ?', key);
      }
    });
  }

  async clear(prefixes: readonly string[]): Promise<void> {
    this.#db.transaction('lazy', () => {
      for (const prefix of prefixes) this.#db.run('DELETE FROM shelf WHERE key >= ? AND key < ?', ...keyRange(prefix));
    });
    this.#db.shrink();
  }

  async markAlive(window: string): Promise<void> {
    if (!this.#locks.has(window)) this.#locks.set(window, takeLock(this.#lockPath(window)));
  }

  async isAlive(window: string): Promise<boolean> {
    if (isLocked(this.#lockPath(window))) return true;
    rmSync(this.#lockPath(window), { force: true });
    return false;
  }

  /** Lets other windows take over what this one left, while its process goes on. */
  markClosed(window: string): void {
    rmSync(this.#lockPath(window), { force: true });
    this.#locks.get(window)?.release();
    this.#locks.delete(window);
  }

  close(): void {
    for (const window of this.#locks.keys()) this.markClosed(window);
    this.#db.close();
  }

  #lockPath(window: string): string {
    return this.#home.run(`window-${window}.lock`);
  }
}
