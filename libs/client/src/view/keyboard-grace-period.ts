// The grace period after a window loses the keyboard. Keys still go to its draft, in case the user has not noticed.
import { Alarm, type Clock } from '@belay/wire';

/** Counted from the loss of the keyboard, and again from each change to the draft. */
const GRACE_MS = 60_000;

export class KeyboardGracePeriod {
  readonly #end: Alarm;
  #watching = false;

  constructor(clock: Clock, ended: () => void) {
    this.#end = new Alarm(clock, ended);
  }

  get active(): boolean {
    return this.#end.pending;
  }

  follow(watching: boolean): void {
    if (!watching) this.#end.clear();
    else if (!this.#watching) this.#end.set(GRACE_MS);
    this.#watching = watching;
  }

  extend(): void {
    if (this.active) this.#end.set(GRACE_MS);
  }
}
