// A simulated device: one store, shared by windows that can be killed between any two writes.
import { type DeviceFiles, type DeviceStore, MemoryDeviceStore, type StoreChange } from '@belay/client';
import { type ControlRequest, requestSchema, toText } from '@belay/conversation';
import { refusals } from '@belay/wire';
import type { Process } from './time.ts';

interface SentRequest {
  readonly conversation: string;
  readonly request: ControlRequest;
}

export class Device {
  readonly name: string;
  readonly skew: number;
  /** Every request that entered an outbox, in order, and the holds and releases sent despite a full disk. */
  readonly sent: SentRequest[] = [];
  /** While this is set, synced writes fail, as on a nearly full disk. */
  full = false;
  /** Undefined unless a test sets it. */
  files: DeviceFiles | undefined;
  /** Called after each write. */
  afterWrite: (process: Process) => void = () => {};
  readonly #store = new MemoryDeviceStore();
  readonly #outboxKeys = new Set<string>();

  constructor(name: string, skew: number) {
    this.name = name;
    this.skew = skew;
  }

  sentTo(conversation: string | undefined): ControlRequest[] {
    return this.sent.filter((each) => each.conversation === conversation).map(({ request }) => request);
  }

  hasUnsent(request: string): boolean {
    return [...this.#outboxKeys].some((key) => key.endsWith(request));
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
          this.sent.push(
            ...requestsIn(changes).filter(({ request: { kind } }) => kind === 'hold' || kind === 'release'),
          );
          throw refusals.diskFull('the simulated device');
        }
        this.sent.push(...requestsIn(changes));
        for (const [key, value] of changes) {
          if (value && key.startsWith('outbox/')) this.#outboxKeys.add(key);
          else this.#outboxKeys.delete(key);
        }
        void store.write(changes);
        this.afterWrite(process);
      },
    };
  }
}

const requestsIn = (changes: readonly StoreChange[]): SentRequest[] =>
  changes.flatMap(([key, value]) =>
    value && key.startsWith('outbox/')
      ? [{ conversation: key.split('/')[2] ?? '', request: requestSchema.parse(JSON.parse(toText(value)).request) }]
      : [],
  );
