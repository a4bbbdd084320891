// An injectable clock and a timer on top of it, so that the simulation can run days in milliseconds.

export type Cancel = () => void;

export interface Clock {
  /** Milliseconds since 1970 on this machine. Another machine's clock may disagree by any amount. */
  now(): number;
  after(ms: number, run: () => void): Cancel;
}

export const systemClock: Clock = {
  now: (): number => Date.now(),
  after(ms: number, run: () => void): Cancel {
    const timer = setTimeout(run, ms);
    return () => clearTimeout(timer);
  },
};

/** A restartable timer with at most one callback pending. */
export class Alarm {
  readonly #clock: Clock;
  readonly #callback: () => void;
  #cancel: Cancel | undefined;

  constructor(clock: Clock, callback: () => void) {
    this.#clock = clock;
    this.#callback = callback;
  }

  get pending(): boolean {
    return this.#cancel !== undefined;
  }

  /** Fires in `ms`, replacing any pending callback. */
  set(ms: number): void {
    this.clear();
    this.#cancel = this.#clock.after(ms, () => {
      this.#cancel = undefined;
      this.#callback();
    });
  }

  /** Fires in `ms`, unless a callback is already pending. */
  ensure(ms: number): void {
    if (!this.pending) this.set(ms);
  }

  clear(): void {
    this.#cancel?.();
    this.#cancel = undefined;
  }
}
