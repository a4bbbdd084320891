// How much may be on the way at once. Bytes inside a socket cannot be overtaken, so files keep the path nearly empty.
import { MAX_FRAME_BYTES } from './pipe.ts';

export const MIN_FLIGHT_BYTES = 4 * 1024;
export const MAX_FLIGHT_BYTES = 4 * 1024 * 1024;
const FIRST_FLIGHT_BYTES = 16 * 1024;
/** The wait that a file may add to a conversation's traffic. */
const QUEUE_MS = 80;
const FRAMES_IN_FLIGHT = 4;
const HEADER_BYTES = 8;

export class Pace {
  #flight = FIRST_FLIGHT_BYTES;
  #quickest = Number.POSITIVE_INFINITY;

  get flight(): number {
    return this.#flight;
  }

  /** Small on a slow link, where one large frame would look like silence. */
  get frameBytes(): number {
    return Math.min(MAX_FRAME_BYTES - HEADER_BYTES, Math.floor(this.#flight / FRAMES_IN_FLIGHT));
  }

  /** `bytes` were credited `delay` ms after they left, out of `inFlight` on the way. */
  credited(bytes: number, delay: number, inFlight: number): void {
    this.#quickest = Math.min(this.#quickest, Math.max(0, delay));
    if (delay > this.#quickest * 1.25 + QUEUE_MS) {
      this.#flight = Math.max(MIN_FLIGHT_BYTES, this.#flight - bytes / 2);
    } else if (inFlight >= this.#flight / 2) {
      this.#flight = Math.min(MAX_FLIGHT_BYTES, this.#flight + bytes);
    }
  }
}
