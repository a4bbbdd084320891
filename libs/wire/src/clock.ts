// Time as a seam, so that the simulation can run days of it in milliseconds.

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

/** A timer with at most one call pending. */
export class Alarm {
  readonly #clock: Clock;
  readonly #ring: () => void;
  #cancel: Cancel | undefined;

  constructor(clock: Clock, ring: () => void) {
    this.#clock = clock;
    this.#ring = ring;
  }

  get pending(): boolean {
    return this.#cancel !== undefined;
  }

  /** Rings in `ms`, in place of any earlier setting. */
  set(ms: number): void {
    this.clear();
    this.#cancel = this.#clock.after(ms, () => {
      this.#cancel = undefined;
      this.#ring();
    });
  }

  /** Rings in `ms`, unless it is already set. */
  ensure(ms: number): void {
    if (!this.pending) this.set(ms);
  }

  clear(): void {
    this.#cancel?.();
    this.#cancel = undefined;
  }
}
