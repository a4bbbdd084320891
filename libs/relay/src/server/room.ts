// A room holds the sockets for one machine name, and forwards ciphertext between its engine and its windows. When the
// engine disconnects, so do all of its windows. A window is therefore waiting exactly when there is no engine.
import { checkNameProof, ticketHolder } from '@belay/secure';
import type { Bytes } from '@belay/wire';
import { bytesToHex, randomBytes } from '@noble/hashes/utils.js';
import {
  AWAY,
  BYE,
  CHALLENGE,
  type DisconnectReason,
  HERE,
  MAX_TRUNK_BYTES,
  MAX_WINDOW_MESSAGE_BYTES,
  PING_INTERVAL_MS,
  READY,
  type ReleaseResult,
} from '../protocol.ts';
import { decodeRecords, encodeRecords, type TrunkRecord } from '../records.ts';
import { chooseEviction } from './eviction.ts';
import type { Arrival, RoomHost, Seat } from './room-host.ts';

/** Pairing needs only two small messages, so a socket without a ticket may send no more. */
const MAX_PAIRING_MESSAGES = 2;
const MAX_PAIRING_MESSAGE_BYTES = 512;
/** Flow control keeps a well-behaved window far below this limit. */
const MAX_BUFFERED_BYTES = 8 * 1024 * 1024;
const ENGINE_TIMEOUT_MS = 3.5 * PING_INTERVAL_MS;
const CLAIM = /^(take|fill) ([0-9a-f]{16}) ([0-9a-f]{192})$/;

type StateOf<Role> = Extract<Seat, { role: Role }>;

export class Room<Socket> {
  readonly #host: RoomHost<Socket>;
  // These fields index the state that the host stores. They are rebuilt after hibernation.
  readonly #states = new Map<Socket, Seat>();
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
    if (key === undefined) return (socket) => this.#disconnect(socket, 'engine-away');
    if (arrival.ticket === undefined) return (socket) => this.#addWindow(socket, undefined);
    const device = await ticketHolder(arrival.ticket, arrival.name, key);
    return (socket) => (device ? this.#addWindow(socket, device) : this.#disconnect(socket, 'bad-ticket'));
  }

  async message(socket: Socket, message: Bytes | string): Promise<void> {
    const seat = this.#states.get(socket);
    if (!seat) return;
    if (typeof message === 'string') {
      if (seat.role === 'claimant') await this.#verifyClaim(socket, seat, message);
      else this.#disconnect(socket, 'garbage');
    } else if (seat.role === 'claimant') this.#disconnect(socket, 'garbage');
    else if (seat.role === 'engine') this.#fromEngine(socket, message);
    else if (seat.role === 'stranger') this.#fromPairingDevice(socket, seat, message);
    else this.#fromWindow(socket, { kind: 'data', window: seat.id, bytes: message });
  }

  /** Removes a socket that has closed or is about to. */
  leave(socket: Socket): void {
    // The state comes from the host, because if this close event woke the room, the socket may not be in the index.
    const seat = this.#host.seatOf(socket);
    if (!seat) return;
    this.#clearState(socket, seat);
    if ('id' in seat) {
      this.#toEngine({ kind: 'close', window: seat.id, bytes: new Uint8Array() });
    } else if (seat.role === 'engine' && this.#engine === undefined) {
      for (const window of this.#windows.values()) this.#disconnect(window, 'engine-away');
    }
  }

  #challenge(socket: Socket, name: string): void {
    const nonce = bytesToHex(randomBytes(32));
    this.#evictIfFull('claimant');
    this.#setState(socket, { role: 'claimant', name, nonce, since: this.#host.now() });
    this.#host.send(socket, `${CHALLENGE} ${nonce}`);
  }

  async #verifyClaim(socket: Socket, seat: StateOf<'claimant'>, claim: string): Promise<void> {
    const [, manner, run, proof] = CLAIM.exec(claim) ?? [];
    const key = proof && (await checkNameProof(proof, seat.name, seat.nonce));
    if (this.#states.get(socket) !== seat) return;
    if (!key || !run) return this.#disconnect(socket, 'garbage');
    if (this.#host.pinnedKey() === undefined) this.#host.pin(key);
    if (this.#host.pinnedKey() !== key) return this.#disconnect(socket, 'name-taken');

    const old = this.#liveEngine();
    if (old) {
      const rival = old.seat.run !== run;
      if (rival && manner === 'fill') return this.#disconnect(socket, 'replaced');
      this.#disconnect(old.socket, rival ? 'replaced' : 'redialled');
    }
    this.#setState(socket, { role: 'engine', run, since: this.#host.now() });
    this.#host.send(socket, READY);
    for (const window of this.#windows.values()) this.#host.send(window, HERE);
  }

  #release(socket: Socket): void {
    const answer: ReleaseResult = this.#liveEngine() ? 'in-use' : this.#host.pinnedKey() ? 'released' : 'unowned';
    if (answer === 'released') {
      this.#host.pin(undefined);
      for (const window of this.#windows.values()) this.#disconnect(window, 'engine-away');
    }
    this.#host.send(socket, answer);
    this.#host.close(socket);
  }

  #addWindow(socket: Socket, device: string | undefined): void {
    const engine = this.#liveEngine();
    const place = { id: this.#newWindowId(), since: this.#host.now() };
    const seat: Seat = device ? { role: 'window', device, ...place } : { role: 'stranger', sent: 0, ...place };
    this.#evictIfFull(seat.role);
    this.#setState(socket, seat);
    this.#host.send(socket, engine ? HERE : AWAY);
  }

  /** An engine that lost power leaves a socket that looks open, so the time of its last ping is checked too. */
  #liveEngine(): { socket: Socket; seat: StateOf<'engine'> } | undefined {
    const socket = this.#engine;
    const seat = socket && this.#states.get(socket);
    if (!socket || seat?.role !== 'engine') return undefined;
    const silence = this.#host.now() - Math.max(seat.since, this.#host.lastPing(socket));
    if (silence < ENGINE_TIMEOUT_MS) return { socket, seat };
    this.#disconnect(socket, 'hung-up');
    return undefined;
  }

  #fromEngine(socket: Socket, message: Bytes): void {
    const records = message.length <= MAX_TRUNK_BYTES ? decodeRecords(message) : undefined;
    if (!records) this.#disconnect(socket, 'garbage');
    for (const { kind, window: id, bytes } of records ?? []) {
      const window = this.#windows.get(id);
      if (!window) continue;
      if (kind === 'close') this.#disconnect(window, 'hung-up');
      else if (this.#host.backlog(window) > MAX_BUFFERED_BYTES) this.#disconnect(window, 'busy');
      else this.#host.send(window, bytes);
    }
  }

  #fromPairingDevice(socket: Socket, seat: StateOf<'stranger'>, bytes: Bytes): void {
    if (seat.sent >= MAX_PAIRING_MESSAGES || bytes.length > MAX_PAIRING_MESSAGE_BYTES) {
      this.#disconnect(socket, 'garbage');
    } else {
      this.#setState(socket, { ...seat, sent: seat.sent + 1 });
      this.#fromWindow(socket, { kind: 'stranger', window: seat.id, bytes });
    }
  }

  #fromWindow(socket: Socket, record: TrunkRecord): void {
    if (!this.#engine || record.bytes.length > MAX_WINDOW_MESSAGE_BYTES) this.#disconnect(socket, 'garbage');
    // The sender is disconnected rather than the engine, or one flooding window would cut off all the others.
    else if (this.#host.backlog(this.#engine) > MAX_BUFFERED_BYTES) this.#disconnect(socket, 'busy');
    else this.#toEngine(record);
  }

  #toEngine(record: TrunkRecord): void {
    if (this.#engine) this.#host.send(this.#engine, encodeRecords([record]));
  }

  /** Ids are random. A counter would restart after hibernation, and a new window could receive another's records. */
  #newWindowId(): number {
    for (;;) {
      const id = new DataView(randomBytes(4).buffer).getUint32(0);
      if (!this.#windows.has(id)) return id;
    }
  }

  #evictIfFull(role: Seat['role']): void {
    const socket = chooseEviction(this.#states, role);
    if (socket) this.#disconnect(socket, 'busy');
  }

  #disconnect(socket: Socket, why: DisconnectReason): void {
    this.leave(socket);
    this.#host.send(socket, `${BYE} ${why}`);
    this.#host.close(socket);
  }

  #setState(socket: Socket, seat: Seat): void {
    this.#host.seat(socket, seat);
    this.#index(socket, seat);
  }

  #index(socket: Socket, seat: Seat): void {
    this.#states.set(socket, seat);
    if ('id' in seat) this.#windows.set(seat.id, socket);
    if (seat.role === 'engine') this.#engine = socket;
  }

  #clearState(socket: Socket, seat: Seat): void {
    this.#host.seat(socket, undefined);
    this.#states.delete(socket);
    if ('id' in seat) this.#windows.delete(seat.id);
    if (this.#engine === socket) this.#engine = undefined;
  }
}
