// The engine's end of pairing: issues the code, counts guesses, and answers each device that tries to pair.
import { MAX_DEVICE_NAME, NO_CODE, NOT_SAVED } from '@belay/relay/ends';
import { formatCode, issueTicket, type Keys, randomCode } from '@belay/secure';
import type { PairingChannel } from '@belay/secure/pairing';
import { Alarm, type Bytes, type Clock } from '@belay/wire';
import { bytesToHex, concatBytes } from '@noble/hashes/utils.js';
import type { Caller, Extension } from './device-handler.ts';
import type { Devices } from './paired-devices.ts';

const CODE_LIFE_MS = 10 * 60_000;
const GUESSES = 3;

export type PairingEvent =
  /** `device` is the name under which the device was stored. */
  | { readonly type: 'paired'; readonly device: string }
  | { readonly type: 'code-spent'; readonly why: 'expired' | 'guesses' };

interface DeskOptions {
  readonly name: string;
  readonly keys: Keys;
  readonly devices: Devices;
  readonly clock: Clock;
  report(event: PairingEvent): void;
}

interface Code {
  readonly digits: string;
  readonly expires: number;
  guessesLeft: number;
  /** The devices whose offers have been answered, and whose guesses may still turn out to be right. */
  readonly open: Set<Extension>;
}

interface Guess {
  readonly code: Code;
  readonly device: string;
  readonly channel: PairingChannel;
}

export class PairingDesk {
  readonly #options: DeskOptions;
  readonly #expiry: Alarm;
  #code: Code | undefined;

  constructor(options: DeskOptions) {
    this.#options = options;
    this.#expiry = new Alarm(options.clock, () => this.#spend('expired'));
  }

  mint(): string {
    const digits = randomCode();
    this.#code = { digits, expires: this.#options.clock.now() + CODE_LIFE_MS, guessesLeft: GUESSES, open: new Set() };
    this.#expiry.set(CODE_LIFE_MS);
    return formatCode(digits);
  }

  withdraw(): void {
    this.#code = undefined;
    this.#expiry.clear();
  }

  /** Handles one device's attempt. The device sends an offer and then a confirmation, which are processed in order. */
  attend(extension: Extension): Caller {
    let guess: Promise<Guess | undefined> | undefined;
    let confirmed = false;
    const finish = (): void => {
      extension.hangUp();
      const code = this.#code;
      if (code?.open.delete(extension) && code.guessesLeft === 0 && code.open.size === 0) this.#spend('guesses');
    };
    return {
      receive: (bytes) => {
        if (!guess) {
          guess = this.#answer(extension, bytes).catch(() => undefined);
          void guess.then((made) => made ?? finish());
        } else if (!confirmed) {
          confirmed = true;
          guess.then((made) => made && this.#confirm(extension, made, bytes)).then(finish, finish);
        }
      },
      gone: () => {
        if (!confirmed) void guess?.then(finish);
      },
    };
  }

  async #answer(extension: Extension, offer: Bytes): Promise<Guess | undefined> {
    const { name, keys } = this.#options;
    const code = this.#liveCode();
    if (!code || code.guessesLeft === 0) return this.#turnAway(extension);
    const { answerPairing } = await import('@belay/secure/pairing');
    const { message, deviceKey, channel } = await answerPairing(code.digits, name, keys, offer);
    // The check is repeated right before counting, or concurrent offers could all be answered beyond the limit.
    if (code !== this.#liveCode() || code.guessesLeft === 0) return this.#turnAway(extension);
    code.guessesLeft--;
    code.open.add(extension);
    extension.send(concatBytes(Uint8Array.of(code.guessesLeft), message));
    return { code, device: bytesToHex(deviceKey), channel };
  }

  async #confirm(extension: Extension, { code, device, channel }: Guess, sealed: Bytes): Promise<void> {
    const { name, keys, devices, report } = this.#options;
    const deviceName = await channel.open(sealed);
    if (deviceName === undefined) return;
    const ticket = await issueTicket(keys, name, device);
    if (code !== this.#liveCode()) return this.#turnAway(extension);
    let added: { name: string };
    try {
      added = devices.add(device, plainName(deviceName));
    } catch {
      // The code was right, so this attempt does not count as a guess.
      code.guessesLeft++;
      return extension.send(await channel.seal(NOT_SAVED));
    }
    this.withdraw();
    report({ type: 'paired', device: added.name });
    extension.send(await channel.seal(ticket));
  }

  #turnAway(extension: Extension): undefined {
    extension.send(Uint8Array.of(NO_CODE));
    return undefined;
  }

  /** Also checks the wall clock, because timers do not run while the machine sleeps. */
  #liveCode(): Code | undefined {
    if (this.#code && this.#options.clock.now() >= this.#code.expires) this.#spend('expired');
    return this.#code;
  }

  #spend(why: 'expired' | 'guesses'): void {
    this.withdraw();
    this.#options.report({ type: 'code-spent', why });
  }
}

/** Reduces a name to one line of visible characters, because users read it and type it into `belay devices revoke`. */
function plainName(text: string): string {
  const visible = text.replace(/\s+/g, ' ').replace(/\p{C}/gu, '');
  return [...visible].slice(0, MAX_DEVICE_NAME).join('').trim() || 'device';
}
