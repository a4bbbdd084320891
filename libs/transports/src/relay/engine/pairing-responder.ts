// The engine's end of pairing: issues the code, counts guesses, and answers each device that tries to pair.
import { MAX_DEVICE_NAME, NO_CODE, NOT_SAVED } from '@belay/relay/ends';
import { formatCode, issueTicket, type Keys, randomCode } from '@belay/secure';
import type { PairingChannel } from '@belay/secure/pairing';
import { Alarm, type Bytes, type Clock } from '@belay/wire';
import { bytesToHex, concatBytes } from '@noble/hashes/utils.js';
import type { DeviceHandler, ReplyChannel } from './device-handler.ts';
import type { Devices } from './paired-devices.ts';

const CODE_LIFETIME_MS = 10 * 60_000;
const MAX_GUESSES = 3;

export type PairingEvent =
  /** `device` is the name under which the device was stored. */
  | { readonly type: 'paired'; readonly device: string }
  | { readonly type: 'code-spent'; readonly why: 'expired' | 'guesses' };

interface PairingOptions {
  readonly name: string;
  readonly keys: Keys;
  readonly devices: Devices;
  readonly clock: Clock;
  report(event: PairingEvent): void;
}

interface ActiveCode {
  readonly digits: string;
  readonly expires: number;
  guessesLeft: number;
  /** The devices whose offers have been answered, and whose guesses may still turn out to be right. */
  readonly pending: Set<ReplyChannel>;
}

interface Guess {
  readonly code: ActiveCode;
  readonly device: string;
  readonly channel: PairingChannel;
}

export class PairingResponder {
  readonly #options: PairingOptions;
  readonly #expiry: Alarm;
  #code: ActiveCode | undefined;

  constructor(options: PairingOptions) {
    this.#options = options;
    this.#expiry = new Alarm(options.clock, () => this.#retireCode('expired'));
  }

  createCode(): string {
    const digits = randomCode();
    const expires = this.#options.clock.now() + CODE_LIFETIME_MS;
    this.#code = { digits, expires, guessesLeft: MAX_GUESSES, pending: new Set() };
    this.#expiry.set(CODE_LIFETIME_MS);
    return formatCode(digits);
  }

  cancelCode(): void {
    this.#code = undefined;
    this.#expiry.clear();
  }

  /** Handles one device's attempt. The device sends an offer and then a confirmation, which are processed in order. */
  createHandler(replies: ReplyChannel): DeviceHandler {
    let guess: Promise<Guess | undefined> | undefined;
    let confirmed = false;
    const finish = (): void => {
      replies.close();
      const code = this.#code;
      if (code?.pending.delete(replies) && code.guessesLeft === 0 && code.pending.size === 0)
        this.#retireCode('guesses');
    };
    return {
      receive: (bytes) => {
        if (!guess) {
          guess = this.#answerOffer(replies, bytes).catch(() => undefined);
          void guess.then((made) => made ?? finish());
        } else if (!confirmed) {
          confirmed = true;
          guess.then((made) => made && this.#confirm(replies, made, bytes)).then(finish, finish);
        }
      },
      disconnected: () => {
        if (!confirmed) void guess?.then(finish);
      },
    };
  }

  async #answerOffer(replies: ReplyChannel, offer: Bytes): Promise<Guess | undefined> {
    const { name, keys } = this.#options;
    const code = this.#activeCode();
    if (!code || code.guessesLeft === 0) return this.#replyNoCode(replies);
    const { answerPairing } = await import('@belay/secure/pairing');
    const { message, deviceKey, channel } = await answerPairing(code.digits, name, keys, offer);
    // The check is repeated right before counting, or concurrent offers could all be answered beyond the limit.
    if (code !== this.#activeCode() || code.guessesLeft === 0) return this.#replyNoCode(replies);
    code.guessesLeft--;
    code.pending.add(replies);
    replies.send(concatBytes(Uint8Array.of(code.guessesLeft), message));
    return { code, device: bytesToHex(deviceKey), channel };
  }

  async #confirm(replies: ReplyChannel, { code, device, channel }: Guess, sealed: Bytes): Promise<void> {
    const { name, keys, devices, report } = this.#options;
    const deviceName = await channel.open(sealed);
    if (deviceName === undefined) return;
    const ticket = await issueTicket(keys, name, device);
    if (code !== this.#activeCode()) return this.#replyNoCode(replies);
    let added: { name: string };
    try {
      added = devices.add(device, sanitizeDeviceName(deviceName));
    } catch {
      // The code was right, so this attempt does not count as a guess.
      code.guessesLeft++;
      return replies.send(await channel.seal(NOT_SAVED));
    }
    this.cancelCode();
    report({ type: 'paired', device: added.name });
    replies.send(await channel.seal(ticket));
  }

  #replyNoCode(replies: ReplyChannel): undefined {
    replies.send(Uint8Array.of(NO_CODE));
    return undefined;
  }

  /** Also checks the wall clock, because timers do not run while the machine sleeps. */
  #activeCode(): ActiveCode | undefined {
    if (this.#code && this.#options.clock.now() >= this.#code.expires) this.#retireCode('expired');
    return this.#code;
  }

  #retireCode(why: 'expired' | 'guesses'): void {
    this.cancelCode();
    this.#options.report({ type: 'code-spent', why });
  }
}

/** Reduces a name to one line of visible characters, because users read it and type it into `belay devices revoke`. */
function sanitizeDeviceName(text: string): string {
  const visible = text.replace(/\s+/g, ' ').replace(/\p{C}/gu, '');
  return [...visible].slice(0, MAX_DEVICE_NAME).join('').trim() || 'device';
}
