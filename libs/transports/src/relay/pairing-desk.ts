// The engine's end of pairing: the one live code, its guesses, and each stranger's attempt at it.
import { MAX_DEVICE_NAME, NO_CODE, NOT_SAVED } from '@belay/relay/ends';
import { formatCode, issueTicket, type Keys, randomCode } from '@belay/secure';
import type { PairingChannel } from '@belay/secure/pairing';
import { Alarm, type Bytes, type Clock } from '@belay/wire';
import { bytesToHex, concatBytes } from '@noble/hashes/utils.js';
import type { Caller, Extension } from './caller.ts';
import type { Devices } from './devices.ts';

const CODE_LIFE_MS = 10 * 60_000;
const GUESSES = 3;

export type PairingEvent =
  /** `device` is its name, as the list of devices has it. */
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
  /** Guesses that have been answered and may yet prove right. */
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

  /** A stranger says two things, an offer and a confirmation, and each is dealt with before what follows it. */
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
    // Checked again and counted in one step, or offers made together would all get an answer.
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
      // The code was right, so the guess is given back.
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

  /** Goes by the time of day as well, because timers stand still while the machine sleeps. */
  #liveCode(): Code | undefined {
    if (this.#code && this.#options.clock.now() >= this.#code.expires) this.#spend('expired');
    return this.#code;
  }

  #spend(why: 'expired' | 'guesses'): void {
    this.withdraw();
    this.#options.report({ type: 'code-spent', why });
  }
}

/** One line of visible characters, since it is shown to people and typed into `belay devices revoke`. */
function plainName(text: string): string {
  const visible = text.replace(/\s+/g, ' ').replace(/\p{C}/gu, '');
  return [...visible].slice(0, MAX_DEVICE_NAME).join('').trim() || 'device';
}
