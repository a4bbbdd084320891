// A simulated device: one shelf, shared by windows that can be killed between any two writes.
import { type DeviceFiles, type DeviceStore, MemoryDeviceStore, type StoreChange } from '@belay/client';
import { type ControlRequest, requestSchema, toText } from '@belay/conversation';
import { refusals } from '@belay/wire';
import type { Process } from './time.ts';

export class Device {
  readonly name: string;
  readonly skew: number;
  /** Everything that has entered its outbox, in order, and what went without because the disk refused it. */
  readonly sent: ControlRequest[] = [];
  /** Refuses what must be synced, as a nearly full disk would refuse a message. */
  full = false;
  /** It has none unless a test gives it some. */
  files: DeviceFiles | undefined;
  /** Called after each write. */
  wrote: (process: Process) => void = () => {};
  readonly #shelf = new MemoryDeviceStore();

  constructor(name: string, skew: number) {
    this.name = name;
    this.skew = skew;
  }

  shelfFor(process: Process): DeviceStore {
    const shelf = this.#shelf;
    return {
      get: (key) => shelf.get(key),
      list: (prefix) => shelf.list(prefix),
      clear: (prefixes) => shelf.clear(prefixes),
      isAlive: (window) => shelf.isAlive(window),
      live: (window) => {
        process.onDeath(() => shelf.alive.delete(window));
        return process.alive ? shelf.live(window) : Promise.resolve();
      },
      write: async (changes, durability) => {
        if (!process.alive) return;
        if (this.full && durability === 'synced') {
          this.sent.push(...requestsIn(changes).filter(({ kind }) => kind === 'hold' || kind === 'release'));
          throw refusals.diskFull('the simulated device');
        }
        this.sent.push(...requestsIn(changes));
        void shelf.write(changes);
        this.wrote(process);
      },
    };
  }
}

const requestsIn = (changes: readonly StoreChange[]): ControlRequest[] =>
  changes.flatMap(([key, value]) =>
    value && key.startsWith('outbox/') ? [requestSchema.parse(JSON.parse(toText(value)).request)] : [],
  );
