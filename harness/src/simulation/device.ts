// A simulated device: one store, shared by windows that can be killed between any two writes.
import { type DeviceFiles, type DeviceStore, MemoryDeviceStore, type StoreChange } from '@belay/client';
import { type ControlRequest, requestSchema, toText } from '@belay/conversation';
import { refusals } from '@belay/wire';
import type { Process } from './time.ts';

export class Device {
  readonly name: string;
  readonly skew: number;
  /** Every request that entered the outbox, in order, and the holds and releases sent despite a full disk. */
  readonly sent: ControlRequest[] = [];
  /** While this is set, synced writes fail, as on a nearly full disk. */
  full = false;
  /** Undefined unless a test sets it. */
  files: DeviceFiles | undefined;
  /** Called after each write. */
  afterWrite: (process: Process) => void = () => {};
  readonly #store = new MemoryDeviceStore();

  constructor(name: string, skew: number) {
    this.name = name;
    this.skew = skew;
  }

  storeFor(process: Process): DeviceStore {
    const store = this.#store;
    return {
      get: (key) => store.get(key),
      list: (prefix) => store.list(prefix),
      clear: (prefixes) => store.clear(prefixes),
      isAlive: (window) => store.isAlive(window),
      markAlive: (window) => {
        process.onDeath(() => store.alive.delete(window));
        return process.alive ? store.markAlive(window) : Promise.resolve();
      },
      write: async (changes, durability) => {
        if (!process.alive) return;
        if (this.full && durability === 'synced') {
          this.sent.push(...requestsIn(changes).filter(({ kind }) => kind === 'hold' || kind === 'release'));
          throw refusals.diskFull('the simulated device');
        }
        this.sent.push(...requestsIn(changes));
        void store.write(changes);
        this.afterWrite(process);
      },
    };
  }
}

const requestsIn = (changes: readonly StoreChange[]): ControlRequest[] =>
  changes.flatMap(([key, value]) =>
    value && key.startsWith('outbox/') ? [requestSchema.parse(JSON.parse(toText(value)).request)] : [],
  );
