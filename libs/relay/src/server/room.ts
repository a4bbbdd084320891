// A room holds the sockets for one machine name, and forwards ciphertext between its engine and its windows. When the
// engine disconnects, so do all of its windows. A window is therefore waiting exactly when there is no engine.
import { checkNameProof, ticketHolder } from '@belay/secure';
import type { Bytes } from '@belay/wire';
import { bytesToHex, randomBytes } from '@noble/hashes/utils.js';
import {
  AWAY,
  BYE,
  CHALLENGE,
  type Dismissal,
  HERE,
  MAX_TRUNK_BYTES,
  MAX_WINDOW_BYTES,
  PING_EVERY_MS,
  READY,
  type Release,
} from '../protocol.ts';
import { decodeRecords, encodeRecords, type TrunkRecord } from '../records.ts';
import { displaced } from './eviction.ts';
import type { Arrival, RoomHost, Seat } from './room-host.ts';

/** Pairing needs only two small messages, so a socket without a ticket may send no more. */
const MAX_STRANGER_MESSAGES = 2;
const MAX_STRANGER_BYTES = 512;
/** Flow control keeps a well-behaved window far below this limit. */
const MAX_BACKLOG_BYTES = 8 * 1024 * 1024;
const ENGINE_SILENCE_MS = 3.5 * PING_EVERY_MS;
const CLAIM = /^(take|fill) ([0-9a-f]{16}) ([0-9a-f]{192})$/;

type SeatOf<Role> = Extract<Seat, { role: Role }>;

export class Room<Socket> {
  readonly #host: RoomHost<Socket>;
  // These fields index the state that the host stores. They are rebuilt after hibernation.
  readonly #seats = new Map<Socket, Seat>();
  readonly #windows = new Map<number, Socket>();
  #engine: Socket | undefined;

  constructor(host: RoomHost<Socket>, sockets: Iterable<Socket>) {
    this.#host = host;
    for (const socket of sockets) {
      const seat = host.seatOf(socket);
      if (seat) this.#index(socket, seat);
    }
  }

  /**
   * Checks a request before its upgrade. The returned function accepts or rejects the socket synchronously, so that no
   * event can arrive in between.
   */
  async admit(arrival: Arrival): Promise<(socket: Socket) => void> {
    if (arrival.role === 'engine') return (socket) => this.#challenge(socket, arrival.name);
    if (arrival.role === 'release') return (socket) => this.#release(socket);
    const key = this.#host.pinnedKey();
    // If windows could wait on names that nobody owns, anyone could keep any number of rooms open.
    if (key === undefined) return (socket) => this.#dismiss(socket, 'engine-away');
    if (arrival.ticket === undefined) return (socket) => this.#welcome(socket, undefined);
    const device = await ticketHolder(arrival.ticket, arrival.name, key);
    return (socket) => (device ? this.#welcome(socket, device) : this.#dismiss(socket, 'bad-ticket'));
  }

  async message(socket: Socket, message: Bytes | string): Promise<void> {
    const seat = this.#seats.get(socket);
    if (!seat) return;
    if (typeof message === 'string') {
      if (seat.role === 'claimant') await this.#judge(socket, seat, message);
      else this.#dismiss(socket, 'garbage');
    } else if (seat.role === 'claimant') this.#dismiss(socket, 'garbage');
    else if (seat.role === 'engine') this.#fromEngine(socket, message);
    else if (seat.role === 'stranger') this.#fromStranger(socket, seat, message);
    else this.#fromWindow(socket, { kind: 'data', window: seat.id, bytes: message });
  }

  /** Removes a socket that has closed or is about to. */
  leave(socket: Socket): void {
    // The state comes from the host, because if this close event woke the room, the socket may not be in the index.
    const seat = this.#host.seatOf(socket);
    if (!seat) return;
    this.#unseat(socket, seat);
    if ('id' in seat) {
      this.#toEngine({ kind: 'close', window: seat.id, bytes: new Uint8Array() });
    } else if (seat.role === 'engine' && this.#engine === undefined) {
      for (const window of this.#windows.values()) this.#dismiss(window, 'engine-away');
    }
  }

  #challenge(socket: Socket, name: string): void {
    const nonce = bytesToHex(randomBytes(32));
    this.#makeSpace('claimant');
    this.#seat(socket, { role: 'claimant', name, nonce, since: this.#host.now() });
    this.#host.send(socket, `${CHALLENGE} ${nonce}`);
  }

  async #judge(socket: Socket, seat: SeatOf<'claimant'>, claim: string): Promise<void> {
    const [, manner, run, proof] = CLAIM.exec(claim) ?? [];
    const key = proof && (await checkNameProof(proof, seat.name, seat.nonce));
    if (this.#seats.get(socket) !== seat) return;
    if (!key || !run) return this.#dismiss(socket, 'garbage');
    if (this.#host.pinnedKey() === undefined) this.#host.pin(key);
    if (this.#host.pinnedKey() !== key) return this.#dismiss(socket, 'name-taken');

    const old = this.#liveEngine();
    if (old) {
      const rival = old.seat.run !== run;
      if (rival && manner === 'fill') return this.#dismiss(socket, 'replaced');
      this.#dismiss(old.socket, rival ? 'replaced' : 'redialled');
    }
    this.#seat(socket, { role: 'engine', run, since: this.#host.now() });
    this.#host.send(socket, READY);
    for (const window of this.#windows.values()) this.#host.send(window, HERE);
  }

  #release(socket: Socket): void {
    const answer: Release = this.#liveEngine() ? 'in-use' : this.#host.pinnedKey() ? 'released' : 'unowned';
    if (answer === 'released') {
      this.#host.pin(undefined);
      for (const window of this.#windows.values()) this.#dismiss(window, 'engine-away');
    }
    this.#host.send(socket, answer);
    this.#host.close(socket);
  }

  #welcome(socket: Socket, device: string | undefined): void {
    const engine = this.#liveEngine();
    const place = { id: this.#freeId(), since: this.#host.now() };
    const seat: Seat = device ? { role: 'window', device, ...place } : { role: 'stranger', sent: 0, ...place };
    this.#makeSpace(seat.role);
    this.#seat(socket, seat);
    this.#host.send(socket, engine ? HERE : AWAY);
  }

  /** An engine that lost power leaves a socket that looks open, so the time of its last ping is checked too. */
  #liveEngine(): { socket: Socket; seat: SeatOf<'engine'> } | undefined {
    const socket = this.#engine;
    const seat = socket && this.#seats.get(socket);
    if (!socket || seat?.role !== 'engine') return undefined;
    const silence = this.#host.now() - Math.max(seat.since, this.#host.lastPing(socket));
    if (silence < ENGINE_SILENCE_MS) return { socket, seat };
    this.#dismiss(socket, 'hung-up');
    return undefined;
  }

  #fromEngine(socket: Socket, message: Bytes): void {
    const records = message.length <= MAX_TRUNK_BYTES ? decodeRecords(message) : undefined;
    if (!records) this.#dismiss(socket, 'garbage');
    for (const { kind, window: id, bytes } of records ?? []) {
      const window = this.#windows.get(id);
      if (!window) continue;
      if (kind === 'close') this.#dismiss(window, 'hung-up');
      else if (this.#host.backlog(window) > MAX_BACKLOG_BYTES) this.#dismiss(window, 'busy');
      else this.#host.send(window, bytes);
    }
  }

  #fromStranger(socket: Socket, seat: SeatOf<'stranger'>, bytes: Bytes): void {
    if (seat.sent >= MAX_STRANGER_MESSAGES || bytes.length > MAX_STRANGER_BYTES) {
      this.#dismiss(socket, 'garbage');
    } else {
      this.#seat(socket, { ...seat, sent: seat.sent + 1 });
      this.#fromWindow(socket, { kind: 'stranger', window: seat.id, bytes });
    }
  }

  #fromWindow(socket: Socket, record: TrunkRecord): void {
    if (!this.#engine || record.bytes.length > MAX_WINDOW_BYTES) this.#dismiss(socket, 'garbage');
    // The sender is disconnected rather than the engine, or one flooding window would cut off all the others.
    else if (this.#host.backlog(this.#engine) > MAX_BACKLOG_BYTES) this.#dismiss(socket, 'busy');
    else this.#toEngine(record);
  }

  #toEngine(record: TrunkRecord): void {
    if (this.#engine) this.#host.send(this.#engine, encodeRecords([record]));
  }

  /** Ids are random. A counter would restart after hibernation, and a new window could receive another's records. */
  #freeId(): number {
    for (;;) {
      const id = new DataView(randomBytes(4).buffer).getUint32(0);
      if (!this.#windows.has(id)) return id;
    }
  }

  #makeSpace(role: Seat['role']): void {
    const socket = displaced(this.#seats, role);
    if (socket) this.#dismiss(socket, 'busy');
  }

  #dismiss(socket: Socket, why: Dismissal): void {
    this.leave(socket);
    this.#host.send(socket, `${BYE} ${why}`);
    this.#host.close(socket);
  }

  #seat(socket: Socket, seat: Seat): void {
    this.#host.seat(socket, seat);
    this.#index(socket, seat);
  }

  #index(socket: Socket, seat: Seat): void {
    this.#seats.set(socket, seat);
    if ('id' in seat) this.#windows.set(seat.id, socket);
    if (seat.role === 'engine') this.#engine = socket;
  }

  #unseat(socket: Socket, seat: Seat): void {
    this.#host.seat(socket, undefined);
    this.#seats.delete(socket);
    if ('id' in seat) this.#windows.delete(seat.id);
    if (this.#engine === socket) this.#engine = undefined;
  }
}
