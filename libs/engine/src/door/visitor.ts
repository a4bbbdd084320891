// One connection to the engine: who it is, and whether it is still there.
import type { Environment } from '@belay/home';
import {
  Alarm,
  type Clock,
  Connection,
  type OpenPipe,
  type Peer,
  refusals,
  SILENCE_MS,
  type Stream,
} from '@belay/wire';

/** A connection that says nothing after its first frame is a replay, or a dial that lost a race. */
const CONFIRM_MS = 15_000;

/** What a transport supplies in place of a window's own folder and environment. */
export interface Origin {
  readonly folder: string;
  readonly environment?: Environment;
}

export interface VisitorListener {
  stream(stream: Stream): void;
  ended(): void;
}

export class Visitor {
  readonly peer: Peer;
  readonly origin: Origin;
  readonly connection: Connection;
  /** Resolves at the second frame, which a replay cannot make. Nothing may change before then. */
  readonly confirmed: Promise<void>;
  /** Set by a good hello, which must come first. */
  greeted = false;
  readonly #deadline: Alarm;

  constructor(peer: Peer, open: OpenPipe, origin: Origin, clock: Clock, listener: VisitorListener) {
    const { promise, resolve } = Promise.withResolvers<void>();
    let frames = 0;
    this.peer = peer;
    this.origin = origin;
    this.confirmed = promise;
    this.#deadline = new Alarm(clock, () => this.connection.close(refusals.lost()));
    this.#deadline.set(CONFIRM_MS);
    this.connection = new Connection(open, clock, {
      stream: listener.stream,
      heard: () => {
        if (++frames < 2) return;
        this.#deadline.clear();
        resolve();
      },
      ended: () => {
        this.#deadline.clear();
        listener.ended();
      },
    });
  }

  /** Closes the connection unless it shows a sign of life soon. */
  probe(): void {
    if (this.#deadline.pending) return;
    this.#deadline.set(SILENCE_MS);
    this.connection.ping();
  }
}
