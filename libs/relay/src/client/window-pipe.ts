// A window's end of a relay connection: waits for the engine, does the Noise handshake, then encrypts and decrypts.
import { type Channel, type Cipher, type Initiation, initiate, type Keys } from '@belay/secure';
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
import { AWAY, HERE, prologue, Verdict } from '../protocol.ts';
import { windowUrl } from '../urls.ts';
import { type Connect, Line, type LineOptions } from './relay-socket.ts';

/** The timeout for the handshake reply. A connection that had to wait for the engine has no other timeout. */
const REPLY_WITHIN_MS = 15_000;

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
  | { readonly is: 'greeted'; readonly initiation: Initiation }
  /** While the engine's reply is being verified, later messages and any close are held back. */
  | { readonly is: 'checking'; readonly early: Bytes[]; ending?: Refusal }
  | { readonly is: 'open'; readonly channel: Channel }
  | { readonly is: 'over' };

export function transportThrough(options: WindowOptions): Transport {
  let reached = false;
  const heard = (): void => {
    reached = true;
  };
  return { machine: options.machine.name, dial: (listener) => new WindowPipe(options, { reached, heard }, listener) };
}

class WindowPipe implements Pipe {
  readonly #options: WindowOptions;
  readonly #name: string;
  readonly #listener: PipeListener;
  readonly #line: Line;
  readonly #patience: Alarm;
  #state: State = { is: 'waiting' };
  #engineHere = false;
  #initiation: Initiation | undefined;
  /** Frames that wait for the handshake. Undefined until the first frame, which is sent inside the handshake itself. */
  #unsent: Uint8Array[] | undefined;

  constructor(options: WindowOptions, memory: Pick<LineOptions, 'reached' | 'heard'>, listener: PipeListener) {
    const { relay, name, ticket } = options.machine;
    this.#options = options;
    this.#name = name;
    this.#listener = listener;
    this.#patience = new Alarm(options.clock, () => this.#end(relayRefusals.notAnswering(name)));
    this.#line = new Line({
      ...memory,
      connect: options.connect,
      clock: options.clock,
      relay,
      name,
      url: windowUrl(relay, name, ticket),
      message: (message) => (typeof message === 'string' ? this.#signal(message) : this.#receive(message)),
      ended: (why) => this.#lineEnded(why),
    });
  }

  send(frame: Uint8Array): void {
    if (this.#state.is === 'over') return;
    if (this.#state.is === 'open') this.#state.channel.seal(frame, (sealed) => this.#line.send(sealed));
    else if (this.#unsent) this.#unsent.push(frame);
    else void this.#prepare(frame);
  }

  close(): void {
    const state = this.#state;
    if (state.is === 'over') return;
    this.#state = { is: 'over' };
    this.#patience.clear();
    if (state.is === 'open') state.channel.drain(() => void this.#line.close());
    else void this.#line.close();
  }

  /** Builds the handshake message while the socket is still connecting. */
  async #prepare(first: Uint8Array): Promise<void> {
    const { cipher, keys, machine } = this.#options;
    this.#unsent = [];
    const noise = { cipher, prologue: prologue(this.#name), ours: keys.exchange };
    this.#initiation = await initiate(noise, hexToBytes(machine.keys.exchange), first).catch(() => undefined);
    if (this.#initiation) this.#greet();
    else this.#end(relayRefusals.notPaired(this.#name));
  }

  #signal(word: string): void {
    if (this.#engineHere) {
      this.#end(relayRefusals.hungUp(this.#name));
    } else if (word === HERE) {
      this.#engineHere = true;
      this.#greet();
    } else if (word === AWAY) {
      this.#listener.parked?.(relayRefusals.notConnected(this.#name));
    } else {
      this.#line.end({ kind: 'foreign' });
    }
  }

  #greet(): void {
    if (this.#state.is !== 'waiting' || !this.#engineHere || !this.#initiation) return;
    this.#state = { is: 'greeted', initiation: this.#initiation };
    this.#line.send(this.#initiation.message);
    this.#patience.set(REPLY_WITHIN_MS);
  }

  #receive(message: Bytes): void {
    const state = this.#state;
    if (state.is === 'open') state.channel.open(message, (frame) => this.#deliver(frame));
    else if (state.is === 'greeted') void this.#check(state.initiation, message);
    else if (state.is === 'checking') state.early.push(message);
    else this.#end(relayRefusals.tampered(this.#name));
  }

  async #check(initiation: Initiation, reply: Bytes): Promise<void> {
    const checking: State = { is: 'checking', early: [] };
    this.#state = checking;
    this.#patience.clear();
    const outcome = await initiation.finish(reply).catch(() => undefined);
    if (this.#state !== checking) return;
    if (!outcome) return this.#end(relayRefusals.tampered(this.#name));
    if (outcome.payload[0] === Verdict.revoked) return this.#end(relayRefusals.revoked(this.#name));
    if (outcome.payload[0] !== Verdict.welcome) return this.#end(relayRefusals.notPaired(this.#name));

    this.#state = { is: 'open', channel: outcome.channel };
    for (const frame of this.#unsent?.splice(0) ?? []) this.send(frame);
    for (const message of checking.early) this.#receive(message);
    if (checking.ending) this.#lineEnded(checking.ending);
  }

  #deliver(frame: Bytes | undefined): void {
    if (this.#state.is !== 'open') return;
    if (frame) this.#listener.frame(frame);
    else this.#end(relayRefusals.tampered(this.#name));
  }

  #lineEnded(why: Refusal): void {
    const state = this.#state;
    if (state.is === 'checking') state.ending = why;
    else if (state.is === 'open') state.channel.drain(() => this.#end(why));
    else this.#end(why);
  }

  #end(why: Refusal): void {
    if (this.#state.is === 'over') return;
    this.close();
    this.#listener.ended(why);
  }
}
