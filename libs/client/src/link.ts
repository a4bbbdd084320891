// A surface's link to an engine: says hello on each dial, notices silence, and comes back by itself.
import {
  Alarm,
  type Build,
  type Cancel,
  type Clock,
  Connection,
  type DialReport,
  type EngineMessage,
  engineMessages,
  OLDEST_PROTOCOL,
  type Opening,
  PROTOCOL,
  Redial,
  type Refusal,
  type Request,
  refusals,
  SILENCE_MS,
  type Stream,
  type Transport,
} from '@belay/wire';

/** A timer this late means that the machine slept, and any connection from before is in doubt. */
const WAKE_CHECK_MS = 2_000;
/** A key press tests a connection that has been quiet for this long. */
const STALE_MS = 10_000;
/** Endings that say nothing about whether the engine can be reached, so a first connection tries again. */
const PASSING = ['restarting', 'lost', 'closed', 'garbled'];
const MAX_PASSING = 8;

export interface Greeting {
  readonly connection: Connection;
  /** The hello's stream, which goes on as the conversation's if it opened one. */
  readonly stream: Stream;
  readonly welcome: EngineMessage<'welcome'>;
}

export type LinkState =
  | { readonly state: 'connecting'; readonly since: number }
  | { readonly state: 'connected' }
  | { readonly state: 'reconnecting'; readonly since: number; readonly why?: Refusal }
  | { readonly state: 'ended'; readonly why?: Refusal };

export interface DialOptions {
  readonly transport: Transport;
  readonly clock: Clock;
  readonly build: Build;
  /** What this device does on each connection, beside what it dialled for. A failure waits for the next one. */
  errand?(connection: Connection): Promise<void>;
}

export interface LinkListener {
  opening?(): Opening | undefined;
  /** The engine owes this surface something, so silence means trouble. */
  expecting?(): boolean;
  /** False while a failure should be reported rather than outlasted. */
  patient(): boolean;
  up(greeting: Greeting): void;
  changed(): void;
}

export class EngineConnection {
  /** Resolves when the latest connection's errand is over. */
  errand: Promise<void> | undefined;
  #state: LinkState;
  #greeting: Greeting | undefined;
  readonly #reach: DialOptions;
  #listener: LinkListener;
  readonly #redial: Redial<Greeting>;
  readonly #silence: Alarm;
  #stopWatching: Cancel = () => {};
  #heardAt = 0;
  #roundTrip: number | undefined;
  #failures = 0;
  #skew = 0;

  constructor(reach: DialOptions, listener: LinkListener) {
    const { clock } = reach;
    this.#reach = reach;
    this.#listener = listener;
    this.#state = { state: 'connecting', since: clock.now() };
    this.#silence = new Alarm(clock, () => {
      this.#become({ state: 'reconnecting', since: clock.now() - SILENCE_MS });
      this.#redial.seek();
    });
    this.#redial = new Redial({
      clock,
      costly: reach.transport.costly,
      selfTimed: reach.transport.selfTimed,
      dial: (report) => this.#dial(report),
      up: (greeting) => this.#up(greeting),
      down: (why) => this.#down(why),
    });
  }

  get state(): LinkState {
    return this.#state;
  }

  get greeting(): Greeting | undefined {
    return this.#greeting;
  }

  get roundTrip(): number | undefined {
    return this.#roundTrip;
  }

  /** An engine's time on this device's clock. */
  localTime(at: number): number {
    return at + this.#skew;
  }

  /** For a link that has started: from here on it serves another. */
  handOver(listener: LinkListener): this {
    this.#listener = listener;
    return this;
  }

  start(): void {
    this.#redial.seek();
    this.#watchForWake();
  }

  /** Measures the round trip, and so finds out whether the connection is alive. */
  check(): void {
    const connection = this.#greeting?.connection;
    if (connection && !connection.awaitsPong) connection.ping();
    this.review();
  }

  /** The device has slept or changed networks, so a dial races whatever connection it had. */
  wake(): void {
    this.#redial.seek();
    this.#redial.hurry();
    this.check();
  }

  nudge(): void {
    this.#redial.hurry();
    if (this.#reach.clock.now() - this.#heardAt > STALE_MS) this.check();
  }

  /** Call when `expecting` may have changed. */
  review(): void {
    const expecting = this.#greeting?.connection.awaitsPong || this.#listener.expecting?.();
    if (this.#state.state === 'connected' && expecting) this.#silence.ensure(SILENCE_MS);
    else this.#silence.clear();
  }

  close(why?: Refusal): void {
    if (this.#state.state === 'ended') return;
    this.#greeting = undefined;
    this.#stopWatching();
    this.#redial.close();
    this.#become({ state: 'ended', why });
  }

  #dial(report: DialReport<Greeting>): Cancel {
    const { transport, clock, build } = this.#reach;
    const connection: Connection = new Connection(transport.dial, clock, {
      heard: () => connection === this.#greeting?.connection && this.#heard(connection),
      parked: report.parked,
      ended: report.ended,
    });
    const opening = this.#listener.opening?.();
    const hello: Request = { type: 'hello', protocol: PROTOCOL, oldest: OLDEST_PROTOCOL, build, open: opening };
    const stream = connection.open(hello);
    stream.next(engineMessages).then(
      (welcome) => {
        if (typeof welcome === 'object' && welcome.type === 'welcome') report.answered({ connection, stream, welcome });
        else connection.close(refusals.garbled('no welcome'));
      },
      (why: Refusal) => connection.close(why),
    );
    return () => connection.close();
  }

  #up(greeting: Greeting): void {
    this.#greeting = greeting;
    this.#heardAt = this.#reach.clock.now();
    this.#skew = this.#heardAt - greeting.welcome.now;
    this.#silence.clear();
    // Any second frame tells the engine that the hello was no replay.
    greeting.connection.ping();
    this.errand = this.#reach.errand?.(greeting.connection).catch(() => {});
    this.#listener.up(greeting);
    if (this.#greeting === greeting) this.#become({ state: 'connected' });
  }

  #down(why: Refusal): void {
    this.#greeting = undefined;
    const passing = PASSING.includes(why.code);
    if (why.final || !(this.#listener.patient() || (passing && ++this.#failures < MAX_PASSING))) {
      this.close(why);
      return;
    }
    const since = 'since' in this.#state ? this.#state.since : this.#reach.clock.now();
    this.#become({ state: 'reconnecting', since, why: passing ? undefined : why });
  }

  #heard(connection: Connection): void {
    this.#heardAt = this.#reach.clock.now();
    this.#silence.clear();
    this.#redial.settle();
    const news = this.#state.state !== 'connected' || connection.roundTrip !== this.#roundTrip;
    this.#roundTrip = connection.roundTrip;
    if (news) this.#become({ state: 'connected' });
    else this.review();
  }

  #watchForWake(): void {
    const { clock } = this.#reach;
    const asleepAt = clock.now();
    this.#stopWatching = clock.after(WAKE_CHECK_MS, () => {
      this.#watchForWake();
      if (clock.now() - asleepAt >= 3 * WAKE_CHECK_MS) this.wake();
    });
  }

  #become(state: LinkState): void {
    this.#state = state;
    this.review();
    this.#listener.changed();
  }
}
