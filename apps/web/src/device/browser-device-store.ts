// The `DeviceStore` on IndexedDB. A window is alive while it holds a Web Lock, which is freed when its tab closes.
import type { DeviceStore, StoreChange } from '@belay/client';
import { type Database, throwStorageError, type WritableStore } from './database.ts';

export class BrowserDeviceStore implements DeviceStore {
  readonly #db: Database;
  readonly #closed = Promise.withResolvers<void>();
  readonly #held = new Map<string, Promise<void>>();

  constructor(db: Database) {
    this.#db = db;
  }

  get(key: string): Promise<Uint8Array | undefined> {
    return this.#db.get('shelf', key).catch(throwStorageError);
  }

  async list(prefix: string): Promise<[string, Uint8Array][]> {
    const range = startingWith(prefix);
    const { store } = this.#db.transaction('shelf');
    const [keys, values] = await Promise.all([store.getAllKeys(range), store.getAll(range)]).catch(throwStorageError);
    return values.map((value, index) => [keys[index] ?? '', value]);
  }

  write(changes: readonly StoreChange[], durability: 'synced' | 'lazy'): Promise<void> {
    // The value is copied, because IndexedDB would store a view together with its whole underlying buffer.
    return this.#change(durability, (store) =>
      changes.map(([key, value]) => (value ? store.put(value.slice(), key) : store.delete(key))),
    );
  }

  clear(prefixes: readonly string[]): Promise<void> {
    return this.#change('synced', (store) => prefixes.map((prefix) => store.delete(startingWith(prefix))));
  }

  markAlive(window: string): Promise<void> {
    if (this.#held.has(window)) return Promise.resolve();
    return new Promise((held) => {
      const hold = (): Promise<void> => {
        held();
        return this.#closed.promise;
      };
      this.#held.set(
        window,
        navigator.locks.request(window, hold).then(() => {}),
      );
    });
  }

  isAlive(window: string): Promise<boolean> {
    return navigator.locks.request(window, { mode: 'shared', ifAvailable: true }, (lock) => lock === null);
  }

  /** Resolves once the locks of this store's windows have been released. */
  async close(): Promise<void> {
    this.#closed.resolve();
    await Promise.all(this.#held.values());
  }

  async #change(durability: 'synced' | 'lazy', change: (store: WritableStore) => Promise<unknown>[]): Promise<void> {
    const options = { durability: durability === 'synced' ? 'strict' : 'relaxed' } as const;
    const transaction = this.#db.transaction('shelf', 'readwrite', options);
    const changes = change(transaction.store);
    // An automatic commit waits for the page to handle the results, which a closing tab never does.
    transaction.commit();
    await Promise.all([...changes, transaction.done]).catch(throwStorageError);
  }
}

const startingWith = (prefix: string): IDBKeyRange => IDBKeyRange.bound(prefix, `${prefix}\uffff`);
