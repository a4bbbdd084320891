// Keeps an engine registered at the relay under its name, and reconnects whenever the socket drops.
import { randomBytes } from 'node:crypto';
import type { Environment } from '@belay/home';
import { type Connect, relayUrl, type SocketEnding } from '@belay/relay/ends';
import { type Keys, machineName } from '@belay/secure';
import {
  type Accept,
  Alarm,
  type Cancel,
  type Clock,
  type DialReport,
  Redial,
  type Refusal,
  relayRefusals,
} from '@belay/wire';
import { tokenRefusal } from '../admin-requests.ts';
import { nodeSockets } from '../node-socket.ts';
import { EnginePipe } from './engine-pipe.ts';
import { Trunk } from './engine-socket.ts';
import type { Devices } from './paired-devices.ts';
import { PairingDesk, type PairingEvent } from './pairing-responder.ts';

/** How often an engine that was replaced by another checks whether its name is free again. */
const VACANCY_CHECK_MS = 15_000;

/** After a `down` event whose refusal is final, there are no more attempts to connect. */
export type UplinkEvent = { readonly type: 'up' } | { readonly type: 'down'; readonly why: Refusal } | PairingEvent;

export interface UplinkOptions {
  readonly relay: string;
  readonly token?: string | undefined;
  readonly keys: Keys;
  readonly devices: Devices;
  readonly accept: Accept;
  readonly clock: Clock;
  /** Receives changes of status. An outage is reported once per cause, however many attempts fail. */
  report(event: UplinkEvent): void;
  /** The source of proxy settings. The default is this process's environment. */
  readonly env?: Environment;
}

export const serveRelay = (options: UplinkOptions): Uplink => new Uplink(options);

export class Uplink {
  readonly name: string;
  readonly #options: UplinkOptions;
  readonly #relay: string;
  readonly #connect: Connect;
  readonly #desk: PairingDesk;
  readonly #vacancyCheck: Alarm;
  readonly #run = randomBytes(8).toString('hex');
  #redial: Redial<Trunk>;
  #trunk: Trunk | undefined;
  #replaced = false;
  /** `up`, or the code of the last refusal. */
  #reported: string | undefined;

  constructor(options: UplinkOptions) {
    this.name = machineName(options.keys);
    this.#options = options;
    this.#relay = relayUrl(options.relay);
    this.#connect = nodeSockets(options.env ?? process.env, options.token);
    this.#desk = new PairingDesk({ ...options, name: this.name });
    this.#vacancyCheck = new Alarm(options.clock, () => {
      this.#redial = this.#seek();
    });
    this.#redial = this.#seek();
  }

  /** Creates a pairing code, which replaces any earlier one. */
  mintCode(): string {
    return this.#desk.mint();
  }

  /** Resolves once the engine's queued messages have been sent. */
  async close(): Promise<void> {
    this.#desk.withdraw();
    this.#vacancyCheck.clear();
    this.#redial.close();
    await this.#trunk?.close();
  }

  #seek(): Redial<Trunk> {
    const redial = new Redial<Trunk>({
      clock: this.#options.clock,
      dial: (report) => this.#dial(report),
      up: (trunk) => {
        this.#trunk = trunk;
        this.#replaced = false;
        this.#report({ type: 'up' });
      },
      down: (why) => {
        if (why.code === 'replaced') this.#standBy();
        this.#report({ type: 'down', why });
      },
    });
    redial.seek();
    return redial;
  }

  /** Waits for the name to be free. If both engines kept taking it back, windows would bounce between them. */
  #standBy(): void {
    this.#replaced = true;
    this.#redial.close();
    this.#vacancyCheck.set(VACANCY_CHECK_MS);
  }

  #dial(report: DialReport<Trunk>): Cancel {
    const { keys, clock, devices, accept } = this.#options;
    const { name } = this;
    const trunk: Trunk = new Trunk({
      connect: this.#connect,
      clock,
      relay: this.#relay,
      name,
      keys,
      run: this.#run,
      manner: this.#replaced ? 'fill' : 'take',
      reached: this.#trunk !== undefined,
      attend: (kind, extension) =>
        kind === 'stranger' ? this.#desk.attend(extension) : new EnginePipe({ name, keys, devices, accept }, extension),
      ready: () => report.answered(trunk),
      silent: () => this.#redial.seek(),
      recovered: () => this.#redial.settle(),
      ended: (why, ending) => report.ended(this.#finalRefusal(ending) ?? why),
    });
    return () => void trunk.close();
  }

  #finalRefusal(ending: SocketEnding): Refusal | undefined {
    if (ending.kind === 'foreign' && !this.#trunk) return relayRefusals.notARelay(this.#relay, true);
    if (ending.kind === 'told' && ending.word === 'name-taken') return relayRefusals.nameTaken(this.name);
    return tokenRefusal(ending, this.#relay);
  }

  #report(event: Exclude<UplinkEvent, PairingEvent>): void {
    const status = event.type === 'up' ? event.type : event.why.code;
    if (status === this.#reported) return;
    this.#reported = status;
    this.#options.report(event);
  }
}
