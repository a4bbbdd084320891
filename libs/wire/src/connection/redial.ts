// Keeps one connection up: reconnects with back-off, and races a second dial against a connection that is silent.
import { Alarm, type Cancel, type Clock } from '../clock.ts';
import { refusals } from '../refusals/engine.ts';
import type { Refusal } from '../refusals/refusal.ts';

const FIRST_PAUSE_MS = 50;
/** The longest pause in the first minute of an outage, so that a short outage ends within a second of its cause. */
const QUICK_PAUSE_MS = 600;
const LONGEST_PAUSE_MS = 15_000;
/** After the first minute, the longest pause is this fraction of the outage so far. */
const PAUSE_PER_OUTAGE = 0.01;
/** How long the first dial runs before another races it. Later, the last successful dial sets this delay. */
const FIRST_RACE_DELAY_MS = 2_000;
const DIAL_TIMEOUT_MS = 10_000;
const MAX_DIALS = 4;
/** Servers ban clients that log in too often, so dials that are logins pause this many times as long. */
const LOGIN_PAUSE_FACTOR = 4;
/** A connection that ends sooner than this does not reset the back-off. */
const STABLE_MS = 1_000;

/** The callbacks of one dial. None may be called before `dial` returns, and calls after cancelling are ignored. */
export interface DialReport<T> {
  answered(connection: T): void;
  parked(why: Refusal): void;
  ended(why: Refusal): void;
}

interface RedialOptions<T> {
  readonly clock: Clock;
  /** These two are copied from the `Transport`. */
  readonly costly?: boolean;
  readonly selfTimed?: boolean;
  /** Starts one dial. Cancelling it also closes its connection, if it has connected. */
  dial(report: DialReport<T>): Cancel;
  /** This connection replaces any earlier one. */
  up(connection: T): void;
  /** There is no connection, for this reason. After a final refusal there are no more dials. */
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
  #dialingSince: number | undefined;
  #dialledAt = 0;
  #tries = 0;
  #raceDelay = FIRST_RACE_DELAY_MS;
  #closed = false;

  constructor(options: RedialOptions<T>) {
    this.#options = options;
    this.#next = new Alarm(options.clock, () => this.#dial());
  }

  /** Dials until one attempt succeeds. Call it at the start, and when the current connection has gone silent. */
  seek(): void {
    if (this.#closed || this.#dialingSince !== undefined) return;
    this.#dialingSince = this.#options.clock.now();
    this.#dial();
  }

  /** Cancels the dials that race the current connection, because it has answered after all. */
  settle(): void {
    if (this.#current) this.#stopDialing();
  }

  /** Skips the rest of the back-off, because the user is back or the machine has woken up. */
  hurry(): void {
    if (this.#dialingSince === undefined || !this.#next.pending) return;
    const now = this.#options.clock.now();
    this.#dialingSince = now;
    if (this.#options.costly && now - this.#dialledAt < LOGIN_PAUSE_FACTOR * QUICK_PAUSE_MS) return;
    if (this.#dials.every((dial) => now - dial.started >= QUICK_PAUSE_MS)) this.#dial();
  }

  close(): void {
    this.#closed = true;
    this.#stopDialing();
    this.#dropCurrent();
  }

  #dial(): void {
    const { clock } = this.#options;
    // The oldest dial is kept, in case the network is so slow that only a long attempt can succeed.
    const surplus = this.#dials.length >= MAX_DIALS ? this.#dials[1] : undefined;
    if (surplus) this.#drop(surplus);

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
      this.#next.set(Math.max(this.#raceDelay, this.#pause()));
    }
    dial.cancel = this.#options.dial({
      answered: (connection) => this.#answered(dial, connection),
      parked: (why) => this.#parked(dial, why),
      ended: (why) => this.#ended(dial, why),
    });
  }

  #pause(): number {
    const now = this.#options.clock.now();
    const outage = now - (this.#dialingSince ?? now);
    const ceiling = Math.min(LONGEST_PAUSE_MS, Math.max(QUICK_PAUSE_MS, outage * PAUSE_PER_OUTAGE));
    const pause = Math.min(ceiling, FIRST_PAUSE_MS * 2 ** this.#tries) * (0.5 + Math.random() / 2);
    return this.#options.costly ? LOGIN_PAUSE_FACTOR * pause : pause;
  }

  #answered(dial: Dial, connection: T): void {
    if (!this.#dials.includes(dial)) return;
    const now = this.#options.clock.now();
    if (!dial.parked) {
      this.#raceDelay = Math.min(FIRST_RACE_DELAY_MS, Math.max(QUICK_PAUSE_MS / 2, (now - dial.started) * 1.5));
    }
    this.#forget(dial);
    this.#stopDialing();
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
    this.#dialingSince ??= now;
    const wasStable = current !== undefined && now - current.since >= STABLE_MS;
    if (wasStable) this.#tries = 0;
    // Servers count how often logins begin, so the time spent on a failed login counts towards the pause.
    const spent = this.#options.costly && !current ? now - dial.started : 0;
    this.#next.set(wasStable ? 0 : Math.max(0, this.#pause() - spent));
  }

  #stopDialing(): void {
    this.#dialingSince = undefined;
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
