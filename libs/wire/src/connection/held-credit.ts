// Holds a stream's credit briefly, so that it leaves with the stream's next message. Sent alone, it wakes every program
// on the way, and ssh, which leaves Nagle's algorithm on, keeps the message behind it until TCP has acknowledged it.
import { Alarm, type Clock } from '../clock.ts';

/** Short beside the delay at which the sender's congestion window shrinks. */
const HOLD_MS = 10;
/** This much is a transfer, whose sender may be waiting. */
const MAX_HELD_BYTES = 64 * 1024;

export class HeldCredit {
  readonly #send: (bytes: number) => void;
  readonly #timer: Alarm;
  #bytes = 0;

  constructor(clock: Clock, send: (bytes: number) => void) {
    this.#send = send;
    this.#timer = new Alarm(clock, () => this.flush());
  }

  add(bytes: number): void {
    this.#bytes += bytes;
    if (this.#bytes >= MAX_HELD_BYTES) this.flush();
    else this.#timer.ensure(HOLD_MS);
  }

  flush(): void {
    const bytes = this.#bytes;
    this.discard();
    if (bytes > 0) this.#send(bytes);
  }

  discard(): void {
    this.#bytes = 0;
    this.#timer.clear();
  }
}
