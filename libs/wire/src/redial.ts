// Keeps one connection up for ever: dials, backs off, and races a second dial against a silent connection.
import { Alarm, type Cancel, type Clock } from './clock.ts';
import type { Refusal } from './refusal.ts';
import { refusals } from './refusals.ts';

const FIRST_PAUSE_MS = 50;
/** Dials stay this close together for the first minute, so that a short outage ends within a second of its cause. */
const QUICK_PAUSE_MS = 600;
const LONGEST_PAUSE_MS = 15_000;
/** Later on, the pause is this share of the outage so far. */
const PAUSE_PER_OUTAGE = 0.01;
/** How long the very first dial runs alone. After that, the last good dial says what to expect. */
const FIRST_PATIENCE_MS = 2_000;
const DIAL_TIMEOUT_MS = 10_000;
const MAX_DIALS = 4;
/** Servers count logins and ban those who try too often, so costly dials pause this many times as long. */
const COSTLY_PAUSES = 4;
/** A connection that ends sooner than this did not prove the way clear, so the back-off carries on. */
const STABLE_MS = 1_000;

/** What one dial says of itself, never before the dial has returned. Reports after it is cancelled are ignored. */
export interface DialReport<T> {
  answered(connection: T): void;
  parked(why: Refusal): void;
  ended(why: Refusal): void;
}

export interface RedialOptions<T> {
  readonly clock: Clock;
  /** As a transport says them. */
  readonly costly?: boolean;
  readonly selfTimed?: boolean;
  /** Starts one dial. Cancelling it also closes the connection that it became. */
  dial(report: DialReport<T>): Cancel;
  /** This connection replaces any earlier one. */
  up(connection: T): void;
  /** There is no connection, for this reason. After a final one nothing more is dialled. */
  down(why: Refusal): void;
}

interface Dial {
  readonly started: number;
  readonly timeout: Alarm;
  cancel: Cancel;
  parked: boolean;
}

export class Redial<T> {
  readonly #options: RedialOptions<T>;
  readonly #next: Alarm;
  #dials: Dial[] = [];
  #current: { readonly dial: Dial; readonly since: number } | undefined;
  #seekingSince: number | undefined;
  #dialledAt = 0;
  #tries = 0;
  #patience = FIRST_PATIENCE_MS;
  #closed = false;

  constructor(options: RedialOptions<T>) {
    this.#options = options;
    this.#next = new Alarm(options.clock, () => this.#dial());
  }

  /** Dials until one answers: to start, or beside a connection that has gone silent. */
  seek(): void {
    if (this.#closed || this.#seekingSince !== undefined) return;
    this.#seekingSince = this.#options.clock.now();
    this.#dial();
  }

  /** The connection spoke after all, so the dials beside it are dropped. */
  settle(): void {
    if (this.#current) this.#stopSeeking();
  }

  /** Skips the rest of a pause, because the person is back or the machine woke. */
  hurry(): void {
    if (this.#seekingSince === undefined || !this.#next.pending) return;
    const now = this.#options.clock.now();
    this.#seekingSince = now;
    if (this.#options.costly && now - this.#dialledAt < COSTLY_PAUSES * QUICK_PAUSE_MS) return;
    if (this.#dials.every((dial) => now - dial.started >= QUICK_PAUSE_MS)) this.#dial();
  }

  close(): void {
    this.#closed = true;
    this.#stopSeeking();
    this.#dropCurrent();
  }

  #dial(): void {
    const { clock } = this.#options;
    // The oldest keeps its place, for a link so slow that only a patient dial gets through.
    const crowded = this.#dials.length >= MAX_DIALS ? this.#dials[1] : undefined;
    if (crowded) this.#drop(crowded);

    const dial: Dial = {
      started: clock.now(),
      timeout: new Alarm(clock, () => this.#ended(dial, refusals.silent())),
      cancel: () => {},
      parked: false,
    };
    this.#dials.push(dial);
    this.#tries++;
    this.#dialledAt = dial.started;
    if (this.#options.costly) this.#next.clear();
    else {
      if (!this.#options.selfTimed) dial.timeout.set(DIAL_TIMEOUT_MS);
      this.#next.set(Math.max(this.#patience, this.#pause()));
    }
    dial.cancel = this.#options.dial({
      answered: (connection) => this.#answered(dial, connection),
      parked: (why) => this.#parked(dial, why),
      ended: (why) => this.#ended(dial, why),
    });
  }

  #pause(): number {
    const now = this.#options.clock.now();
    const outage = now - (this.#seekingSince ?? now);
    const ceiling = Math.min(LONGEST_PAUSE_MS, Math.max(QUICK_PAUSE_MS, outage * PAUSE_PER_OUTAGE));
    const pause = Math.min(ceiling, FIRST_PAUSE_MS * 2 ** this.#tries) * (0.5 + Math.random() / 2);
    return this.#options.costly ? COSTLY_PAUSES * pause : pause;
  }

  #answered(dial: Dial, connection: T): void {
    if (!this.#dials.includes(dial)) return;
    const now = this.#options.clock.now();
    if (!dial.parked) {
      this.#patience = Math.min(FIRST_PATIENCE_MS, Math.max(QUICK_PAUSE_MS / 2, (now - dial.started) * 1.5));
    }
    this.#forget(dial);
    this.#stopSeeking();
    this.#dropCurrent();
    this.#current = { dial, since: now };
    this.#options.up(connection);
  }

  #parked(dial: Dial, why: Refusal): void {
    if (!this.#dials.includes(dial)) return;
    dial.parked = true;
    dial.timeout.clear();
    this.#next.clear();
    for (const other of this.#dials) if (other !== dial) this.#drop(other);
    this.#dropCurrent();
    this.#options.down(why);
  }

  #ended(dial: Dial, why: Refusal): void {
    const now = this.#options.clock.now();
    const current = this.#current?.dial === dial ? this.#current : undefined;
    if (!current && !this.#dials.includes(dial)) return;
    if (why.final) this.close();
    else if (current) this.#dropCurrent();
    else this.#drop(dial);
    if (!this.#current) this.#options.down(why);
    if (this.#closed || this.#dials.length > 0) return;
    this.#seekingSince ??= now;
    const wasStable = current !== undefined && now - current.since >= STABLE_MS;
    if (wasStable) this.#tries = 0;
    // What a server counts is how often logins begin.
    const spent = this.#options.costly && !current ? now - dial.started : 0;
    this.#next.set(wasStable ? 0 : Math.max(0, this.#pause() - spent));
  }

  #stopSeeking(): void {
    this.#seekingSince = undefined;
    this.#next.clear();
    for (const dial of this.#dials) this.#drop(dial);
  }

  #dropCurrent(): void {
    const current = this.#current;
    this.#current = undefined;
    current?.dial.cancel();
  }

  #drop(dial: Dial): void {
    this.#forget(dial);
    dial.cancel();
  }

  #forget(dial: Dial): void {
    dial.timeout.clear();
    this.#dials = this.#dials.filter((other) => other !== dial);
  }
}
