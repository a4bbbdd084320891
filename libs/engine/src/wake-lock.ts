// Keeps the machine awake while any turn or job is running.
import { Alarm, type Clock } from '@belay/wire';

/** Most short turns are over by then, and need no process started for them. */
const DELAY_MS = 1_000;

export class WakeLock {
  readonly #timer: Alarm;
  #release: (() => void) | undefined;

  constructor(clock: Clock, keepAwake: () => () => void) {
    this.#timer = new Alarm(clock, () => {
      this.#release = keepAwake();
    });
  }

  set(isNeeded: boolean): void {
    if (isNeeded) {
      if (!this.#release) this.#timer.ensure(DELAY_MS);
      return;
    }
    this.#timer.clear();
    this.#release?.();
    this.#release = undefined;
  }
}
