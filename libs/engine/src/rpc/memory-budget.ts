// Counts the memory that the engine holds for one device, over all its connections, streams and requests (E6).
import { type Cancel, limitRefusals, type Refusal } from '@belay/wire';

/** For a paired device or a guest. Any other peer has a shell on this machine, so a limit would withhold nothing. */
export const DEVICE_BYTES: number = 128 * 1024 * 1024;
/** Kept for buffers, so that a device with too many requests has some refused, and does not lose its connection. */
const HEADROOM_BYTES = 16 * 1024 * 1024;

export class MemoryBudget {
  readonly #limit: number;
  #used = 0;

  constructor(limit: number) {
    this.#limit = limit;
  }

  get used(): number {
    return this.#used;
  }

  /** Counts memory that has been taken or freed already. Returns a refusal if it has grown past the limit. */
  add(change: number): Refusal | undefined {
    this.#used += change;
    return change > 0 && this.#used > this.#limit ? limitRefusals.deviceMemory(this.#limit) : undefined;
  }

  /** Returns a function that frees the bytes. Throws if they do not fit. */
  reserve(bytes: number): Cancel {
    if (this.#used + bytes > this.#limit - HEADROOM_BYTES) throw limitRefusals.deviceMemory(this.#limit);
    let held = bytes;
    this.#used += held;
    return () => {
      this.#used -= held;
      held = 0;
    };
  }
}
