// The engine's end of one window's connection: answers the Noise handshake, then encrypts and decrypts frames.
import { HandshakeResult, prologue } from '@belay/relay/ends';
import { type Channel, type Keys, respond } from '@belay/secure';
import { type Accept, type Bytes, type Peer, type PipeListener, type Refusal, relayRefusals } from '@belay/wire';
import { bytesToHex } from '@noble/hashes/utils.js';
import { nodeCipher } from '../node-cipher.ts';
import type { DeviceHandler, ReplyChannel } from './device-handler.ts';
import type { Devices, Guests } from './paired-devices.ts';

interface EnginePipeOptions {
  readonly name: string;
  readonly keys: Keys;
  readonly devices: Devices;
  readonly guests?: Guests | undefined;
  readonly accept: Accept;
}

type State =
  | { readonly is: 'new' | 'answering' | 'closed' }
  /** `confirmed` becomes true when a second frame proves that the first was not a replay. */
  | { readonly is: 'open'; readonly channel: Channel; readonly device: string; confirmed: boolean };

export class EnginePipe implements DeviceHandler {
  readonly #options: EnginePipeOptions;
  readonly #replies: ReplyChannel;
  #state: State = { is: 'new' };
  #listener: PipeListener | undefined;

  constructor(options: EnginePipeOptions, replies: ReplyChannel) {
    this.#options = options;
    this.#replies = replies;
  }

  receive(bytes: Bytes): void {
    const state = this.#state;
    if (state.is === 'new') this.#answerHandshake(bytes).catch(() => this.#fail());
    else if (state.is === 'open') state.channel.open(bytes, (frame) => this.#deliver(state, frame));
    else this.#fail();
  }

  disconnected(why: Refusal): void {
    if (this.#state.is === 'closed') return;
    this.#close();
    this.#listener?.ended(why);
  }

  async #answerHandshake(message: Bytes): Promise<void> {
    const { name, keys, accept } = this.#options;
    this.#state = { is: 'answering' };
    const handshake = await respond({ cipher: nodeCipher, prologue: prologue(name), ours: keys.exchange }, message);
    const id = bytesToHex(handshake.remoteKey);
    const known = this.#identify(id);
    const result = HandshakeResult[typeof known === 'string' ? known : 'welcome'];
    const { message: reply, channel } = await handshake.reply(Uint8Array.of(result));
    if (this.#state.is !== 'answering') return;
    this.#replies.send(reply);

    // The device is looked up again, because a revocation during the handshake had no connection to close.
    const peer = typeof known === 'string' ? known : this.#identify(id);
    if (typeof peer === 'string') return this.#close();
    const state: State = { is: 'open', channel, device: id, confirmed: false };
    this.#state = state;
    accept(peer, (listener) => {
      this.#listener = listener;
      return { send: (frame) => this.#send(frame), close: () => this.#close() };
    });
    if (this.#state === state) this.#listener?.frame(handshake.payload);
  }

  /** Paired devices come first, so that a guest who names a device's key as its own takes nothing from that device. */
  #identify(id: string): Peer | 'revoked' | 'notPaired' {
    const device = this.#options.devices.find(id);
    if (device) return device.revoked ? 'revoked' : { via: 'relay', device: { id, name: device.name } };
    const share = this.#options.guests?.findByGuest(id);
    return share ? { via: 'guest', device: { id, name: share.name }, conversation: share.conversation } : 'notPaired';
  }

  #send(frame: Uint8Array): void {
    if (this.#state.is === 'open') this.#state.channel.seal(frame, (sealed) => this.#replies.send(sealed));
  }

  #deliver(state: Extract<State, { is: 'open' }>, frame: Bytes | undefined): void {
    if (!frame) {
      this.#fail();
      return;
    }
    if (!state.confirmed) this.#recordUse(state.device);
    state.confirmed = true;
    try {
      this.#listener?.frame(frame);
    } catch {
      // The error must not propagate, because the rest of this relay message is for other windows.
      this.#fail();
    }
  }

  #recordUse(device: string): void {
    try {
      this.#options.devices.touch(device);
    } catch {
      // A full disk must not lock out the user who is connecting to free some space.
    }
  }

  #fail(): void {
    this.disconnected(relayRefusals.tampered(this.#options.name));
  }

  #close(): void {
    this.#state = { is: 'closed' };
    this.#replies.close();
  }
}
