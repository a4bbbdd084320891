// Keeps an engine registered at the relay under its name, and reconnects whenever the socket drops.
import { randomBytes } from 'node:crypto';
import type { Environment } from '@belay/home';
import { type Connect, relayUrl, type SocketEnding } from '@belay/relay/ends';
import { formatShareLink, type ShareLink } from '@belay/relay/guest';
import { formatCode, type Keys, machineName, randomCode } from '@belay/secure';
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
import { nodeSocketOpener } from '../node-socket.ts';
import type { DeviceHandler, ReplyChannel } from './device-handler.ts';
import { EnginePipe } from './engine-pipe.ts';
import { EngineSocket } from './engine-socket.ts';
import { createGuestResponder, isGuestOffer } from './guest-responder.ts';
import type { Devices, Guests } from './paired-devices.ts';
import { type PairingEvent, PairingResponder } from './pairing-responder.ts';

/** How often an engine that was replaced by another checks whether its name is free again. */
const RECLAIM_INTERVAL_MS = 15_000;

/** After a `down` event whose refusal is final, there are no more attempts to connect. */
export type UplinkEvent = { readonly type: 'up' } | { readonly type: 'down'; readonly why: Refusal } | PairingEvent;

export interface UplinkOptions {
  readonly relay: string;
  readonly token?: string | undefined;
  readonly keys: Keys;
  readonly devices: Devices;
  readonly guests?: Guests;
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
  readonly #pairing: PairingResponder;
  readonly #reclaimTimer: Alarm;
  readonly #runId = randomBytes(8).toString('hex');
  #redial: Redial<EngineSocket>;
  #socket: EngineSocket | undefined;
  #replaced = false;
  /** The status that was last reported: `up`, or the code of a refusal. */
  #lastStatus: string | undefined;

  constructor(options: UplinkOptions) {
    this.name = machineName(options.keys);
    this.#options = options;
    this.#relay = relayUrl(options.relay);
    this.#connect = nodeSocketOpener(options.env ?? process.env, options.token);
    this.#pairing = new PairingResponder({ ...options, name: this.name });
    this.#reclaimTimer = new Alarm(options.clock, () => {
      this.#redial = this.#startDialling();
    });
    this.#redial = this.#startDialling();
  }

  /** Creates a pairing code, which replaces any earlier one. */
  mintCode(): string {
    return this.#pairing.createCode();
  }

  /** Makes the link and the code of a share. `page` is the browser page's address, if the relay does not serve it. */
  invite(share: Pick<ShareLink, 'invitation' | 'conversation'>, page?: string): { link: string; code: string } {
    const link = formatShareLink({ ...share, relay: this.#relay, name: this.name }, page ? relayUrl(page) : undefined);
    return { link, code: formatCode(randomCode()) };
  }

  /** The bytes that wait to be sent to the relay. */
  get backlog(): number {
    return this.#socket?.backlog ?? 0;
  }

  /** Resolves once the engine's queued messages have been sent. */
  async close(): Promise<void> {
    this.#pairing.cancelCode();
    this.#reclaimTimer.clear();
    this.#redial.close();
    await this.#socket?.close();
  }

  #startDialling(): Redial<EngineSocket> {
    const redial = new Redial<EngineSocket>({
      clock: this.#options.clock,
      dial: (report) => this.#dial(report),
      up: (socket) => {
        this.#socket = socket;
        this.#replaced = false;
        this.#report({ type: 'up' });
      },
      down: (why) => {
        if (why.code === 'replaced') this.#waitForName();
        this.#report({ type: 'down', why });
      },
    });
    redial.seek();
    return redial;
  }

  /** Waits for the name to be free. If both engines kept taking it back, windows would bounce between them. */
  #waitForName(): void {
    this.#replaced = true;
    this.#redial.close();
    this.#reclaimTimer.set(RECLAIM_INTERVAL_MS);
  }

  #dial(report: DialReport<EngineSocket>): Cancel {
    const { keys, clock, devices, guests, accept } = this.#options;
    const { name } = this;
    const socket: EngineSocket = new EngineSocket({
      connect: this.#connect,
      clock,
      relay: this.#relay,
      name,
      keys,
      runId: this.#runId,
      claimMode: this.#replaced ? 'fill' : 'take',
      connectedBefore: this.#socket !== undefined,
      createHandler: (kind, replies) =>
        kind === 'stranger'
          ? this.#createStrangerHandler(replies)
          : new EnginePipe({ name, keys, devices, guests, accept }, replies),
      ready: () => report.answered(socket),
      unresponsive: () => this.#redial.seek(),
      recovered: () => this.#redial.settle(),
      ended: (why, reason) => report.ended(this.#finalRefusal(reason) ?? why),
    });
    return () => void socket.close();
  }

  /** A stranger's first message shows whether it wants to pair or has an invitation. */
  #createStrangerHandler(replies: ReplyChannel): DeviceHandler {
    const { keys, guests } = this.#options;
    let handler: DeviceHandler | undefined;
    return {
      receive: (bytes) => {
        handler ??=
          guests && isGuestOffer(bytes)
            ? createGuestResponder({ name: this.name, keys, guests }, replies)
            : this.#pairing.createHandler(replies);
        handler.receive(bytes);
      },
      disconnected: (why) => handler?.disconnected(why),
    };
  }

  #finalRefusal(reason: SocketEnding): Refusal | undefined {
    if (reason.kind === 'not-a-relay' && !this.#socket) return relayRefusals.notARelay(this.#relay, true);
    if (reason.kind === 'relay-message' && reason.code === 'name-taken') return relayRefusals.nameTaken(this.name);
    return tokenRefusal(reason, this.#relay);
  }

  #report(event: Exclude<UplinkEvent, PairingEvent>): void {
    const status = event.type === 'up' ? event.type : event.why.code;
    if (status === this.#lastStatus) return;
    this.#lastStatus = status;
    this.#options.report(event);
  }
}
