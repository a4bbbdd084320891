// Words for how long something has lasted, and the moment at which the screen next needs redrawing for them.

export const SECOND = 1000;
export const MINUTE = 60 * SECOND;
const HOUR = 60 * MINUTE;
const DAY = 24 * HOUR;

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

/** Such as `12s`, `3m 5s`, `3m` or `9h 2m`. */
export function duration(ms: number): string {
  if (ms < MINUTE) return `${Math.floor(ms / SECOND)}s`;
  if (ms < HOUR) return inUnits(ms, MINUTE, 'm', SECOND, 's');
  return ms < DAY ? inUnits(ms, HOUR, 'h', MINUTE, 'm') : inUnits(ms, DAY, 'd', HOUR, 'h');
}

function inUnits(ms: number, large: number, largeName: string, small: number, smallName: string): string {
  const rest = Math.floor((ms % large) / small);
  return `${Math.floor(ms / large)}${largeName}${rest > 0 ? ` ${rest}${smallName}` : ''}`;
}
