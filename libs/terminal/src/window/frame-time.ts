// The time of one frame, for drawing timers and spinners.

/** Each use of `since` records when its result will change, so a screen with nothing moving needs no timer. */
export class FrameTime {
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
