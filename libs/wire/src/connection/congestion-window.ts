// Limits the bytes of file transfers in flight. Conversation traffic cannot overtake bytes that are already in a
// socket, so the limit shrinks whenever the delay grows.
import { MAX_FRAME_BYTES } from './transport.ts';

export const MIN_WINDOW_BYTES = 4 * 1024;
export const MAX_WINDOW_BYTES = 4 * 1024 * 1024;
const INITIAL_WINDOW_BYTES = 16 * 1024;
/** The delay that a file transfer may add to conversation traffic. */
const QUEUE_MS = 80;
/** How much the round trip may vary with no queue. */
const JITTER = 1.25;
/** The least delay of this many credits at the smallest window is the network's own, even if it used to be less. */
const DRAINED_CREDITS = 16;
const FRAMES_IN_FLIGHT = 4;
const HEADER_BYTES = 8;

export class CongestionWindow {
  #size = INITIAL_WINDOW_BYTES;
  #minDelay = Number.POSITIVE_INFINITY;
  #delaysAtMinimum: number[] = [];

  get size(): number {
    return this.#size;
  }

  /** Frames are small on a slow network, where waiting for one large frame would look like a dead connection. */
  get frameBytes(): number {
    return Math.min(MAX_FRAME_BYTES - HEADER_BYTES, Math.floor(this.#size / FRAMES_IN_FLIGHT));
  }

  /** Adjusts the window: `bytes` were credited `delay` ms after they were sent, while `inFlight` were outstanding. */
  adjust(bytes: number, delay: number, inFlight: number): void {
    this.#delaysAtMinimum = this.#size === MIN_WINDOW_BYTES ? [...this.#delaysAtMinimum, delay] : [];
    if (this.#delaysAtMinimum.length === DRAINED_CREDITS) {
      this.#minDelay = Math.min(...this.#delaysAtMinimum.splice(0)) / JITTER;
    }
    this.#minDelay = Math.min(this.#minDelay, Math.max(0, delay));
    if (delay > this.#minDelay * JITTER + QUEUE_MS) {
      this.#size = Math.max(MIN_WINDOW_BYTES, this.#size - bytes / 2);
    } else if (inFlight >= this.#size / 2) {
      // A window that has shrunk this far is probably on a slow link, where doubling it would double the delay.
      const growth = this.#size < INITIAL_WINDOW_BYTES ? bytes / 4 : bytes;
      this.#size = Math.min(MAX_WINDOW_BYTES, this.#size + growth);
    }
  }
}
