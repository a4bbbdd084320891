// One socket to the relay, from either end: kept alive by the ping, and with every ending put as a refusal.
import { Alarm, type Bytes, type Clock, type Refusal, relayRefusals } from '@belay/wire';
import { BYE, PING, PING_EVERY_MS, PONG } from './protocol.ts';

const PONG_WITHIN_MS = 10_000;

/** A WebSocket as a seam: ws on Node and Deno, the built-in one in a browser. */
export type Connect = (url: string, listener: SocketListener) => Socket;

export interface Socket {
  /** Never throws. Nothing is sent before the socket is open. */
  send(message: Bytes | string): void;
  /** Resolves once what was sent has left, or has been given up on. */
  close(): Promise<void>;
  /** Closes without waiting for anything. */
  abort(): void;
}

/** Neither is called before `Connect` returns. */
export interface SocketListener {
  message(message: Bytes | string): void;
  closed(ending: SocketEnding): void;
}

export type SocketEnding =
  /** A dismissal or a denial. It is the relay's own text, so it is matched and never shown. */
  | { readonly kind: 'told'; readonly word: string }
  /** Something answered, but not as a relay does. */
  | { readonly kind: 'foreign' }
  | { readonly kind: 'lost'; readonly cause: string };

export interface LineOptions {
  readonly connect: Connect;
  readonly clock: Clock;
  readonly relay: string;
  readonly name: string;
  readonly url: string;
  /** An earlier line has heard from the relay at this address. */
  readonly reached?: boolean;
  /** Called for pongs too, before any `message`. */
  heard?(): void;
  message(message: Bytes | string): void;
  /** `why` is always retryable. An end that has reason to believe the relay can make more of `ending`. */
  ended(why: Refusal, ending: SocketEnding): void;
}

export class Line {
  readonly #options: LineOptions;
  readonly #socket: Socket;
  readonly #nextPing: Alarm;
  readonly #deadline: Alarm;
  #closing: Promise<void> | undefined;
  #reached: boolean;

  constructor(options: LineOptions) {
    this.#options = options;
    this.#reached = options.reached ?? false;
    this.#deadline = new Alarm(options.clock, () => this.end({ kind: 'lost', cause: 'no answer' }));
    this.#nextPing = new Alarm(options.clock, () => this.ping());
    this.#deadline.set(PONG_WITHIN_MS);
    this.#nextPing.set(PING_EVERY_MS);
    this.#socket = options.connect(options.url, {
      message: (message) => this.#receive(message),
      closed: (ending) => this.end(ending),
    });
  }

  send(message: Bytes | string): void {
    if (!this.#closing) this.#socket.send(message);
  }

  /** A busy line pings too, since that is how a room knows that its engine lives. */
  ping(): void {
    if (this.#closing) return;
    this.#socket.send(PING);
    this.#deadline.ensure(PONG_WITHIN_MS);
    this.#nextPing.set(PING_EVERY_MS);
  }

  /** Closes, and says why. */
  end(ending: SocketEnding): void {
    if (this.#closing) return;
    void this.close();
    this.#socket.abort();
    this.#options.ended(explain(ending, this.#options, this.#reached), ending);
  }

  /** Closes, and says nothing more. */
  close(): Promise<void> {
    this.#nextPing.clear();
    this.#deadline.clear();
    this.#closing ??= this.#socket.close();
    return this.#closing;
  }

  #receive(message: Bytes | string): void {
    if (this.#closing) return;
    if (typeof message === 'string' && message.startsWith(`${BYE} `)) {
      this.end({ kind: 'told', word: message.slice(BYE.length + 1) });
      return;
    }
    this.#deadline.clear();
    this.#reached = true;
    this.#options.heard?.();
    if (message !== PONG) this.#options.message(message);
  }
}

function explain(ending: SocketEnding, { relay, name }: LineOptions, reached: boolean): Refusal {
  if (ending.kind === 'lost' && reached) return relayRefusals.relayLost(relay, ending.cause);
  if (ending.kind === 'lost') return relayRefusals.relayUnreachable(relay, ending.cause);
  if (ending.kind === 'foreign') return relayRefusals.notARelay(relay, false);
  switch (ending.word) {
    case 'engine-away':
      return relayRefusals.notConnected(name);
    case 'bad-ticket':
      return relayRefusals.ticketRefused(name);
    case 'busy':
      return relayRefusals.relayBusy(relay);
    case 'garbage':
      return relayRefusals.tampered(name);
    case 'replaced':
      return relayRefusals.replaced(name);
    default:
      return relayRefusals.hungUp(name);
  }
}
