// A lasting connection to an engine. It says hello on each dial, detects silence, and redials after a drop.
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

/** How often to check for sleep. A timer that fires much too late means that the machine has slept. */
const WAKE_CHECK_MS = 2_000;
/** A key press pings the engine if nothing has been received for this long. */
const STALE_MS = 10_000;
/** Failures that do not show that the engine is unreachable, so even a first connection retries after them. */
const TRANSIENT_CODES = ['restarting', 'lost', 'closed', 'garbled'];
const MAX_TRANSIENT_FAILURES = 8;

export interface Greeting {
  readonly connection: Connection;
  /** The stream that carried the hello. If the hello opened a conversation, this is that conversation's stream. */
  readonly stream: Stream;
  readonly welcome: EngineMessage<'welcome'>;
}

type DialState =
  | { readonly state: 'connecting'; readonly since: number }
  | { readonly state: 'connected' }
  | { readonly state: 'reconnecting'; readonly since: number; readonly why?: Refusal }
  | { readonly state: 'ended'; readonly why?: Refusal };

export interface DialOptions {
  readonly transport: Transport;
  /** What the user calls the engine's machine, if that is not the transport's address. */
  readonly machineName?: string;
  readonly clock: Clock;
  readonly build: Build;
  /** Background work to run on each connection, such as collecting notes. If it fails, the next connection retries. */
  onConnected?(connection: Connection): Promise<void>;
}

export interface ConnectionListener {
  opening?(): Opening | undefined;
  /** Whether the engine owes a reply, in which case silence means that the connection is dead. */
  expectsReply?(): boolean;
  /** Whether to keep redialling after a failure. If not, the failure ends the connection. */
  shouldRetry(): boolean;
  up(greeting: Greeting): void;
  changed(): void;
}

export class EngineConnection {
  /** Resolves when the background task of the latest connection has finished. */
  onConnectedDone: Promise<void> | undefined;
  #state: DialState;
  #greeting: Greeting | undefined;
  readonly #dialOptions: DialOptions;
  #listener: ConnectionListener;
  readonly #observers = new Set<() => void>();
  readonly #redial: Redial<Greeting>;
  readonly #silence: Alarm;
  #stopWatching: Cancel = () => {};
  #receivedAt = 0;
  #roundTrip: number | undefined;
  #failures = 0;
  #skew = 0;

  constructor(dialOptions: DialOptions, listener: ConnectionListener) {
    const { clock } = dialOptions;
    this.#dialOptions = dialOptions;
    this.#listener = listener;
    this.#state = { state: 'connecting', since: clock.now() };
    this.#silence = new Alarm(clock, () => {
      this.#setState({ state: 'reconnecting', since: clock.now() - SILENCE_MS });
      this.#redial.seek();
    });
    this.#redial = new Redial({
      clock,
      costly: dialOptions.transport.costly,
      selfTimed: dialOptions.transport.selfTimed,
      dial: (report) => this.#dial(report),
      up: (greeting) => this.#up(greeting),
      down: (why) => this.#down(why),
    });
  }

  get state(): DialState {
    return this.#state;
  }

  get greeting(): Greeting | undefined {
    return this.#greeting;
  }

  get isRelayed(): boolean {
    return this.#dialOptions.transport.isRelayed ?? false;
  }

  /** Whether the connected engine is from before the sandbox, and so has no modes and reports no jobs or ports. */
  get predatesSandbox(): boolean {
    return this.#greeting !== undefined && !this.#greeting.welcome.checksModes;
  }

  get roundTrip(): number | undefined {
    return this.#roundTrip;
  }

  /** When anything last arrived from the engine. */
  get receivedAt(): number {
    return this.#receivedAt;
  }

  /** Converts a time on the engine's clock to this device's clock. */
  localTime(at: number): number {
    return at + this.#skew;
  }

  /** Hands a started connection over to a new owner. */
  setListener(listener: ConnectionListener): this {
    this.#listener = listener;
    return this;
  }

  /** Tells code that shares the connection, and does not own it, of each change of state. */
  subscribe(observer: () => void): Cancel {
    this.#observers.add(observer);
    return () => this.#observers.delete(observer);
  }

  start(): void {
    this.#redial.seek();
    this.#watchForWake();
  }

  /** Measures the round trip, which also tests whether the connection is alive. */
  ping(): void {
    const connection = this.#greeting?.connection;
    if (connection && !connection.awaitsPong) connection.ping();
    this.updateSilenceTimer();
  }

  /** Call after sleep or a change of network. A new dial then races the existing connection. */
  wake(): void {
    this.#redial.seek();
    this.#redial.hurry();
    this.ping();
  }

  noteActivity(): void {
    this.#redial.hurry();
    if (this.#dialOptions.clock.now() - this.#receivedAt > STALE_MS) this.ping();
  }

  /** Call whenever the listener's `expectsReply` may have changed. */
  updateSilenceTimer(): void {
    const expecting = this.#greeting?.connection.awaitsPong || this.#listener.expectsReply?.();
    if (this.#state.state === 'connected' && expecting) this.#silence.ensure(SILENCE_MS);
    else this.#silence.clear();
  }

  close(why?: Refusal): void {
    if (this.#state.state === 'ended') return;
    this.#greeting = undefined;
    this.#stopWatching();
    this.#redial.close();
    this.#setState({ state: 'ended', why });
  }

  #dial(report: DialReport<Greeting>): Cancel {
    const { transport, clock, build } = this.#dialOptions;
    const connection: Connection = new Connection(transport.dial, clock, {
      heard: () => connection === this.#greeting?.connection && this.#received(connection),
      parked: report.parked,
      ended: report.ended,
    });
    const opening = this.#listener.opening?.();
    const machine = this.#dialOptions.machineName ?? this.#dialOptions.transport.machine;
    const hello: Request = {
      type: 'hello',
      protocol: PROTOCOL,
      oldest: OLDEST_PROTOCOL,
      build,
      open: opening,
      machine,
    };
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
    this.#receivedAt = this.#dialOptions.clock.now();
    this.#skew = this.#receivedAt - greeting.welcome.now;
    this.#silence.clear();
    // Any second frame proves to the engine that the hello was not replayed.
    greeting.connection.ping();
    this.onConnectedDone = this.#dialOptions.onConnected?.(greeting.connection).catch(() => {});
    this.#listener.up(greeting);
    if (this.#greeting === greeting) this.#setState({ state: 'connected' });
  }

  #down(why: Refusal): void {
    this.#greeting = undefined;
    const transient = TRANSIENT_CODES.includes(why.code);
    if (why.final || !(this.#listener.shouldRetry() || (transient && ++this.#failures < MAX_TRANSIENT_FAILURES))) {
      this.close(why);
      return;
    }
    const since = 'since' in this.#state ? this.#state.since : this.#dialOptions.clock.now();
    this.#setState({ state: 'reconnecting', since, why: transient ? undefined : why });
  }

  #received(connection: Connection): void {
    this.#receivedAt = this.#dialOptions.clock.now();
    this.#silence.clear();
    this.#redial.settle();
    const changed = this.#state.state !== 'connected' || connection.roundTrip !== this.#roundTrip;
    this.#roundTrip = connection.roundTrip;
    if (changed) this.#setState({ state: 'connected' });
    else this.updateSilenceTimer();
  }

  #watchForWake(): void {
    const { clock } = this.#dialOptions;
    const asleepAt = clock.now();
    this.#stopWatching = clock.after(WAKE_CHECK_MS, () => {
      this.#watchForWake();
      if (clock.now() - asleepAt >= 3 * WAKE_CHECK_MS) this.wake();
    });
  }

  #setState(state: DialState): void {
    this.#state = state;
    this.updateSilenceTimer();
    this.#listener.changed();
    for (const observer of this.#observers) observer();
  }
}
