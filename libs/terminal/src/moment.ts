// The moment at which the screen next needs redrawing, for what shows how long something has lasted.

/** One frame's time. Whatever is drawn from it says when it goes stale, so a still screen needs no timer. */
export class Moment {
  readonly #now: number;
  #staleIn: number | undefined;

  constructor(now: number) {
    this.#now = now;
  }

  get staleIn(): number | undefined {
    return this.#staleIn;
  }

  /** The time since `start`, rounded down to a whole number of steps. */
  since(start: number, step: number): number {
    const elapsed = Math.max(0, this.#now - start);
    this.#staleIn = Math.min(this.#staleIn ?? step, step - (elapsed % step));
    return elapsed - (elapsed % step);
  }
}
