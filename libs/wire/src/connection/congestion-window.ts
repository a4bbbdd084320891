// Limits the bytes of file transfers in flight. Conversation traffic cannot overtake bytes that are already in a
// socket, so the limit shrinks whenever the delay grows.
import { MAX_FRAME_BYTES } from './transport.ts';

export const MIN_WINDOW_BYTES = 4 * 1024;
export const MAX_WINDOW_BYTES = 4 * 1024 * 1024;
const INITIAL_WINDOW_BYTES = 16 * 1024;
/** The delay that a file transfer may add to conversation traffic. */
const QUEUE_MS = 80;
const FRAMES_IN_FLIGHT = 4;
const HEADER_BYTES = 8;

export class CongestionWindow {
  #size = INITIAL_WINDOW_BYTES;
  #minDelay = Number.POSITIVE_INFINITY;

  get size(): number {
    return this.#size;
  }

  /** Frames are small on a slow network, where waiting for one large frame would look like a dead connection. */
  get frameBytes(): number {
    return Math.min(MAX_FRAME_BYTES - HEADER_BYTES, Math.floor(this.#size / FRAMES_IN_FLIGHT));
  }

  /** Adjusts the window: `bytes` were credited `delay` ms after they were sent, while `inFlight` were outstanding. */
  adjust(bytes: number, delay: number, inFlight: number): void {
    this.#minDelay = Math.min(this.#minDelay, Math.max(0, delay));
    if (delay > this.#minDelay * 1.25 + QUEUE_MS) {
      this.#size = Math.max(MIN_WINDOW_BYTES, this.#size - bytes / 2);
    } else if (inFlight >= this.#size / 2) {
      this.#size = Math.min(MAX_WINDOW_BYTES, this.#size + bytes);
    }
  }
}
