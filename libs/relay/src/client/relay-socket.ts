// A WebSocket to the relay, used by both windows and engines. It sends pings, and turns each close into a refusal.
import { Alarm, type Bytes, type Clock, type Refusal, relayRefusals } from '@belay/wire';
import { BYE, PING, PING_INTERVAL_MS, PONG } from '../protocol.ts';

const PONG_TIMEOUT_MS = 10_000;

/** Opens a WebSocket. Node and Deno use the ws library, and a browser uses its own. */
export type Connect = (url: string, listener: SocketListener) => RawSocket;

interface RawSocket {
  /** Never throws. A message is dropped if the socket is not open. */
  send(message: Bytes | string): void;
  /** The bytes that have been sent and are still queued here. */
  backlog?(): number;
  /** Resolves once queued messages have been sent, or the close has timed out. */
  close(): Promise<void>;
  /** Closes without waiting for anything. */
  abort(): void;
}

/** Neither method is called before `OpenSocket` returns. */
interface SocketListener {
  message(message: Bytes | string): void;
  closed(reason: SocketEnding): void;
}

export type SocketEnding =
  /** `code` is usually a DisconnectReason or a TokenError. It is untrusted, so it is matched but never shown. */
  | { readonly kind: 'relay-message'; readonly code: string }
  /** A server answered, but it does not speak the relay protocol. */
  | { readonly kind: 'not-a-relay' }
  | { readonly kind: 'lost'; readonly cause: string };

export interface RelaySocketOptions {
  readonly connect: Connect;
  readonly clock: Clock;
  readonly relay: string;
  readonly name: string;
  readonly url: string;
  /** True if an earlier socket has received a message from this relay. */
  readonly connectedBefore?: boolean;
  /** Called before `message` for everything that arrives, including pongs. */
  activity?(): void;
  message(message: Bytes | string): void;
  /** `why` is always retryable. A caller that trusts the relay can derive a final refusal from `reason`. */
  ended(why: Refusal, reason: SocketEnding): void;
}

export class RelaySocket {
  readonly #options: RelaySocketOptions;
  readonly #socket: RawSocket;
  readonly #nextPing: Alarm;
  readonly #pongTimeout: Alarm;
  #closing: Promise<void> | undefined;
  #connectedBefore: boolean;

  constructor(options: RelaySocketOptions) {
    this.#options = options;
    this.#connectedBefore = options.connectedBefore ?? false;
    this.#pongTimeout = new Alarm(options.clock, () => this.end({ kind: 'lost', cause: 'no answer' }));
    this.#nextPing = new Alarm(options.clock, () => this.ping());
    this.#pongTimeout.set(PONG_TIMEOUT_MS);
    this.#nextPing.set(PING_INTERVAL_MS);
    this.#socket = options.connect(options.url, {
      message: (message) => this.#receive(message),
      closed: (reason) => this.end(reason),
    });
  }

  get backlog(): number {
    return this.#socket.backlog?.() ?? 0;
  }

  send(message: Bytes | string): void {
    if (!this.#closing) this.#socket.send(message);
  }

  /** Pings are sent even on a busy socket, because a room relies on them to know that its engine is alive. */
  ping(): void {
    if (this.#closing) return;
    this.#socket.send(PING);
    this.#pongTimeout.ensure(PONG_TIMEOUT_MS);
    this.#nextPing.set(PING_INTERVAL_MS);
  }

  /** Closes the socket and calls `ended`. */
  end(reason: SocketEnding): void {
    if (this.#closing) return;
    void this.close();
    this.#socket.abort();
    this.#options.ended(toRefusal(reason, this.#options, this.#connectedBefore), reason);
  }

  /** Closes the socket without calling `ended`. */
  close(): Promise<void> {
    this.#nextPing.clear();
    this.#pongTimeout.clear();
    this.#closing ??= this.#socket.close();
    return this.#closing;
  }

  #receive(message: Bytes | string): void {
    if (this.#closing) return;
    if (typeof message === 'string' && message.startsWith(`${BYE} `)) {
      this.end({ kind: 'relay-message', code: message.slice(BYE.length + 1) });
      return;
    }
    this.#pongTimeout.clear();
    this.#connectedBefore = true;
    this.#options.activity?.();
    if (message !== PONG) this.#options.message(message);
  }
}

function toRefusal(reason: SocketEnding, { relay, name }: RelaySocketOptions, connectedBefore: boolean): Refusal {
  if (reason.kind === 'lost' && connectedBefore) return relayRefusals.relayLost(relay, reason.cause);
  if (reason.kind === 'lost') return relayRefusals.relayUnreachable(relay, reason.cause);
  if (reason.kind === 'not-a-relay') return relayRefusals.notARelay(relay, false);
  switch (reason.code) {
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
