// The time after a window loses the keyboard in which keys still go to its draft, since its person may not have seen.
import { Alarm, type Clock } from '@belay/wire';

/** From the loss, and then from each change to the draft. */
const GRACE_MS = 60_000;

export class KeyboardGrace {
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
