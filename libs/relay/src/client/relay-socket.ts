// A WebSocket to the relay, used by both windows and engines. It sends pings, and turns each close into a refusal.
import { Alarm, type Bytes, type Clock, type Refusal, relayRefusals } from '@belay/wire';
import { BYE, PING, PING_EVERY_MS, PONG } from '../protocol.ts';

const PONG_WITHIN_MS = 10_000;

/** Opens a WebSocket. Node and Deno use the ws library, and a browser uses its own. */
export type Connect = (url: string, listener: SocketListener) => Socket;

export interface Socket {
  /** Never throws. A message is dropped if the socket is not open. */
  send(message: Bytes | string): void;
  /** Resolves once queued messages have been sent, or the close has timed out. */
  close(): Promise<void>;
  /** Closes without waiting for anything. */
  abort(): void;
}

/** Neither method is called before `OpenSocket` returns. */
export interface SocketListener {
  message(message: Bytes | string): void;
  closed(ending: SocketEnding): void;
}

export type SocketEnding =
  /**
   * `code` is a DisconnectReason or a TokenError. The relay is untrusted, so the code is matched but never displayed.
   */
  | { readonly kind: 'told'; readonly word: string }
  /** A server answered, but it does not speak the relay protocol. */
  | { readonly kind: 'foreign' }
  | { readonly kind: 'lost'; readonly cause: string };

export interface LineOptions {
  readonly connect: Connect;
  readonly clock: Clock;
  readonly relay: string;
  readonly name: string;
  readonly url: string;
  /** True if an earlier socket has received a message from this relay. */
  readonly reached?: boolean;
  /** Called before `message` for everything that arrives, including pongs. */
  heard?(): void;
  message(message: Bytes | string): void;
  /** `why` is always retryable. A caller that trusts the relay can derive a final refusal from `reason`. */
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

  /** Pings are sent even on a busy socket, because a room relies on them to know that its engine is alive. */
  ping(): void {
    if (this.#closing) return;
    this.#socket.send(PING);
    this.#deadline.ensure(PONG_WITHIN_MS);
    this.#nextPing.set(PING_EVERY_MS);
  }

  /** Closes the socket and calls `ended`. */
  end(ending: SocketEnding): void {
    if (this.#closing) return;
    void this.close();
    this.#socket.abort();
    this.#options.ended(explain(ending, this.#options, this.#reached), ending);
  }

  /** Closes the socket without calling `ended`. */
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
