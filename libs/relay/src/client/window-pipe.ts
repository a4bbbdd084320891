// A window's end of a relay connection: waits for the engine, does the Noise handshake, then encrypts and decrypts.
import { type Channel, type Cipher, type Initiation, initiate, type Keys, type NoiseOptions } from '@belay/secure';
import {
  Alarm,
  type Bytes,
  type Clock,
  type Pipe,
  type PipeListener,
  type Refusal,
  relayRefusals,
  type Transport,
} from '@belay/wire';
import { hexToBytes } from '@noble/hashes/utils.js';
import { AWAY, HandshakeResult, HERE, prologue } from '../protocol.ts';
import { windowUrl } from '../urls.ts';
import { type Connect, RelaySocket, type RelaySocketOptions } from './relay-socket.ts';

/** The timeout for the handshake reply. A connection that had to wait for the engine has no other timeout. */
const REPLY_TIMEOUT_MS = 15_000;

/** A machine that this device has paired with. The keys and the ticket are in hex. */
export interface Machine {
  readonly name: string;
  readonly relay: string;
  readonly keys: { readonly exchange: string; readonly signing: string };
  readonly ticket: string;
}

interface WindowOptions {
  readonly machine: Machine;
  readonly keys: Pick<Keys, 'exchange'>;
  readonly clock: Clock;
  readonly connect: Connect;
  readonly cipher: Cipher;
}

type State =
  /** Waiting for the relay to report that the engine is connected, and for the first frame to send. */
  | { readonly is: 'waiting' }
  | { readonly is: 'handshaking'; readonly initiation: Initiation }
  /** While the engine's reply is being verified, later messages and any close are held back. */
  | { readonly is: 'verifying'; readonly early: Bytes[]; closedBy?: Refusal }
  | { readonly is: 'open'; readonly channel: Channel }
  | { readonly is: 'closed' };

export function transportThrough(options: WindowOptions): Transport {
  let connectedBefore = false;
  const activity = (): void => {
    connectedBefore = true;
  };
  return {
    machine: options.machine.name,
    isRelayed: true,
    dial: (listener) => new WindowPipe(options, { connectedBefore, activity }, listener),
  };
}

class WindowPipe implements Pipe {
  readonly #options: WindowOptions;
  readonly #name: string;
  readonly #listener: PipeListener;
  readonly #socket: RelaySocket;
  readonly #replyTimeout: Alarm;
  #state: State = { is: 'waiting' };
  #engineConnected = false;
  #initiation: Initiation | undefined;
  /** Frames that wait for the handshake. Undefined until the first frame, which is sent inside the handshake itself. */
  #unsent: Uint8Array[] | undefined;

  constructor(
    options: WindowOptions,
    history: Pick<RelaySocketOptions, 'connectedBefore' | 'activity'>,
    listener: PipeListener,
  ) {
    const { relay, name, ticket } = options.machine;
    this.#options = options;
    this.#name = name;
    this.#listener = listener;
    this.#replyTimeout = new Alarm(options.clock, () => this.#end(relayRefusals.notAnswering(name)));
    this.#socket = new RelaySocket({
      ...history,
      connect: options.connect,
      clock: options.clock,
      relay,
      name,
      url: windowUrl(relay, name, ticket),
      message: (message) => (typeof message === 'string' ? this.#receiveText(message) : this.#receive(message)),
      ended: (why) => this.#socketEnded(why),
    });
  }

  send(frame: Uint8Array): void {
    if (this.#state.is === 'closed') return;
    if (this.#state.is === 'open') this.#state.channel.seal(frame, (sealed) => this.#socket.send(sealed));
    else if (this.#unsent) this.#unsent.push(frame);
    else void this.#prepareHandshake(frame);
  }

  close(): void {
    const state = this.#state;
    if (state.is === 'closed') return;
    this.#state = { is: 'closed' };
    this.#replyTimeout.clear();
    if (state.is === 'open') state.channel.drain(() => void this.#socket.close());
    else void this.#socket.close();
  }

  /** Builds the handshake message while the socket is still connecting. */
  async #prepareHandshake(first: Uint8Array): Promise<void> {
    const { cipher, keys, machine } = this.#options;
    this.#unsent = [];
    const noise: NoiseOptions = { cipher, prologue: prologue(this.#name), ours: keys.exchange };
    this.#initiation = await initiate(noise, hexToBytes(machine.keys.exchange), first).catch(() => undefined);
    if (this.#initiation) this.#sendHandshake();
    else this.#end(relayRefusals.notPaired(this.#name));
  }

  #receiveText(text: string): void {
    if (this.#engineConnected) {
      this.#end(relayRefusals.hungUp(this.#name));
    } else if (text === HERE) {
      this.#engineConnected = true;
      this.#sendHandshake();
    } else if (text === AWAY) {
      this.#listener.parked?.(relayRefusals.notConnected(this.#name));
    } else {
      this.#socket.end({ kind: 'not-a-relay' });
    }
  }

  #sendHandshake(): void {
    if (this.#state.is !== 'waiting' || !this.#engineConnected || !this.#initiation) return;
    this.#state = { is: 'handshaking', initiation: this.#initiation };
    this.#socket.send(this.#initiation.message);
    this.#replyTimeout.set(REPLY_TIMEOUT_MS);
  }

  #receive(message: Bytes): void {
    const state = this.#state;
    if (state.is === 'open') state.channel.open(message, (frame) => this.#deliver(frame));
    else if (state.is === 'handshaking') void this.#verifyReply(state.initiation, message);
    else if (state.is === 'verifying') state.early.push(message);
    else this.#end(relayRefusals.tampered(this.#name));
  }

  async #verifyReply(initiation: Initiation, reply: Bytes): Promise<void> {
    const verifying: State = { is: 'verifying', early: [] };
    this.#state = verifying;
    this.#replyTimeout.clear();
    const outcome = await initiation.finish(reply).catch(() => undefined);
    if (this.#state !== verifying) return;
    if (!outcome) return this.#end(relayRefusals.tampered(this.#name));
    if (outcome.payload[0] === HandshakeResult.revoked) return this.#end(relayRefusals.revoked(this.#name));
    if (outcome.payload[0] !== HandshakeResult.welcome) return this.#end(relayRefusals.notPaired(this.#name));

    this.#state = { is: 'open', channel: outcome.channel };
    for (const frame of this.#unsent?.splice(0) ?? []) this.send(frame);
    for (const message of verifying.early) this.#receive(message);
    if (verifying.closedBy) this.#socketEnded(verifying.closedBy);
  }

  #deliver(frame: Bytes | undefined): void {
    if (this.#state.is !== 'open') return;
    if (frame) this.#listener.frame(frame);
    else this.#end(relayRefusals.tampered(this.#name));
  }

  #socketEnded(why: Refusal): void {
    const state = this.#state;
    if (state.is === 'verifying') state.closedBy = why;
    else if (state.is === 'open') state.channel.drain(() => this.#end(why));
    else this.#end(why);
  }

  #end(why: Refusal): void {
    if (this.#state.is === 'closed') return;
    this.close();
    this.#listener.ended(why);
  }
}
