// The sending half of a stream: cuts messages into frames, and holds them back until there is credit.
import type { Clock } from './clock.ts';
import type { Encoded } from './message.ts';
import { MIN_FLIGHT_BYTES, type Pace } from './pace.ts';

/** Enough for a whole live page in one round trip, and all that a stopped window can cost the relay. */
const TALK_FLIGHT_BYTES = 128 * 1024;

/** `talk` is conversation traffic, which goes at once. `bulk` shares what the pace allows. */
export type Lane = 'talk' | 'bulk';

export interface Outlet {
  readonly clock: Clock;
  readonly pace: Pace;
  /** Bytes on the way in all bulk streams together. */
  bulkInFlight(): number;
  write(piece: Encoded, last: boolean): void;
}

export class Outflow {
  lane: Lane = 'talk';
  readonly #outlet: Outlet;
  readonly #departures: { readonly upTo: number; readonly at: number }[] = [];
  #unsent: Encoded[] = [];
  #waiters: (() => void)[] = [];
  #sent = 0;
  #credited = 0;
  #started = false;

  constructor(outlet: Outlet) {
    this.#outlet = outlet;
  }

  get inFlight(): number {
    return this.#sent - this.#credited;
  }

  get congested(): boolean {
    return this.#unsent.length > 0;
  }

  /** Everything is held back until this is called. */
  start(): void {
    this.#started = true;
    this.pump();
  }

  send(message: Encoded): void {
    this.#unsent.push(message);
    this.pump();
  }

  /** Calls back when nothing is held back, which may be at once. */
  whenDrained(then: () => void): void {
    if (this.congested) this.#waiters.push(then);
    else then();
  }

  credit(bytes: number): void {
    if (bytes > this.inFlight) throw new Error('credit for data that was never sent');
    const inFlight = this.lane === 'bulk' ? this.#outlet.bulkInFlight() : this.inFlight;
    this.#credited += bytes;
    const arrived = this.#departures.findLastIndex((departure) => departure.upTo <= this.#credited) + 1;
    const newest = this.#departures.splice(0, arrived).at(-1);
    if (newest) this.#outlet.pace.credited(bytes, this.#outlet.clock.now() - newest.at, inFlight);
  }

  pump(): void {
    for (let message = this.#unsent[0]; message && this.#hasRoom(); message = this.#unsent[0]) {
      const [head, data] = message;
      const size = Math.min(head.length + data.length, this.#outlet.pace.frameBytes);
      const ofData = Math.max(0, size - head.length);
      const last = size === head.length + data.length;
      if (last) this.#unsent.shift();
      else this.#unsent[0] = [head.subarray(size), data.subarray(ofData)];
      this.#sent += size;
      this.#departures.push({ upTo: this.#sent, at: this.#outlet.clock.now() });
      this.#outlet.write([head.subarray(0, size), data.subarray(0, ofData)], last);
    }
    if (this.congested || this.#waiters.length === 0) return;
    const waiters = this.#waiters;
    this.#waiters = [];
    for (const then of waiters) then();
  }

  discard(): void {
    this.#unsent = [];
    this.pump();
  }

  #hasRoom(): boolean {
    if (!this.#started) return false;
    if (this.lane === 'talk') return this.inFlight < TALK_FLIGHT_BYTES;
    return this.inFlight < MIN_FLIGHT_BYTES || this.#outlet.bulkInFlight() < this.#outlet.pace.flight;
  }
}
