// The interface to a device's key-value storage, which all of its windows share.

/** A key and its new value. Leaving out the value deletes the key. */
export type StoreChange = readonly [key: string, value?: Uint8Array];

/** Calls take effect in the order in which they are made. */
export interface DeviceStore {
  get(key: string): Promise<Uint8Array | undefined>;
  /** Returns the entries whose keys start with `prefix`, in key order. */
  list(prefix: string): Promise<[string, Uint8Array][]>;
  /** Applies the changes atomically. A `synced` write survives a power loss. */
  write(changes: readonly StoreChange[], durability: 'synced' | 'lazy'): Promise<void>;
  /** Deletes every key that starts with one of the prefixes, and frees the space. */
  clear(prefixes: readonly string[]): Promise<void>;
  /** Marks a window as alive until its process ends. */
  markAlive(window: string): Promise<void>;
  isAlive(window: string): Promise<boolean>;
}

/** A store for a window that must leave nothing on the device, such as that of `--once`. */
export class MemoryDeviceStore implements DeviceStore {
  readonly alive: Set<string> = new Set();
  readonly #values = new Map<string, Uint8Array>();

  async get(key: string): Promise<Uint8Array | undefined> {
    return this.#values.get(key);
  }

  async list(prefix: string): Promise<[string, Uint8Array][]> {
    return [...this.#values].filter(([key]) => key.startsWith(prefix)).sort(([a], [b]) => (a < b ? -1 : 1));
  }

  async write(changes: readonly StoreChange[]): Promise<void> {
    for (const [key, value] of changes) {
      if (value) this.#values.set(key, value);
      else this.#values.delete(key);
    }
  }

  async clear(prefixes: readonly string[]): Promise<void> {
    for (const key of this.#values.keys())
      if (prefixes.some((prefix) => key.startsWith(prefix))) this.#values.delete(key);
  }

  async markAlive(window: string): Promise<void> {
    this.alive.add(window);
  }

  async isAlive(window: string): Promise<boolean> {
    return this.alive.has(window);
  }
}
