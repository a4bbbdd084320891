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
  MAX_ENGINE_MESSAGE_BYTES,
  MAX_WINDOW_MESSAGE_BYTES,
  PING_INTERVAL_MS,
  READY,
  type ReleaseResult,
} from '../protocol.ts';
import { decodeRecords, encodeRecords, type RelayRecord } from '../records.ts';
import { chooseEviction } from './eviction.ts';
import type { ConnectRequest, RoomHost, SocketState } from './room-host.ts';

/** Pairing needs only two small messages, so a socket without a ticket may send no more. */
const MAX_PAIRING_MESSAGES = 2;
const MAX_PAIRING_MESSAGE_BYTES = 512;
/** Flow control keeps a well-behaved window far below this limit. */
const MAX_BUFFERED_BYTES = 8 * 1024 * 1024;
const ENGINE_TIMEOUT_MS = 3.5 * PING_INTERVAL_MS;
/** Longer than the engine's, because a browser runs a hidden page's timers only once a minute. */
const WINDOW_TIMEOUT_MS = 9 * PING_INTERVAL_MS;
const CLAIM = /^(take|fill) ([0-9a-f]{16}) ([0-9a-f]{192})$/;

type StateOf<Role> = Extract<SocketState, { role: Role }>;

export class Room<Socket> {
  readonly #host: RoomHost<Socket>;
  // These fields index the state that the host stores. They are rebuilt after hibernation.
  readonly #states = new Map<Socket, SocketState>();
  readonly #windows = new Map<number, Socket>();
  #engine: Socket | undefined;

  constructor(host: RoomHost<Socket>, sockets: Iterable<Socket>) {
    this.#host = host;
    for (const socket of sockets) {
      const state = host.getState(socket);
      if (state) this.#index(socket, state);
    }
  }

  /**
   * Checks a request before its upgrade. The returned function accepts or rejects the socket synchronously, so that no
   * event can arrive in between.
   */
  async admit(request: ConnectRequest): Promise<(socket: Socket) => void> {
    if (request.role === 'engine') return (socket) => this.#challenge(socket, request.name);
    if (request.role === 'release') return (socket) => this.#release(socket);
    const key = this.#host.pinnedKey();
    // If windows could wait on names that nobody owns, anyone could keep any number of rooms open.
    if (key === undefined) return (socket) => this.#disconnect(socket, 'engine-away');
    if (request.ticket === undefined) return (socket) => this.#addWindow(socket, undefined);
    const device = await ticketHolder(request.ticket, request.name, key);
    return (socket) => (device ? this.#addWindow(socket, device) : this.#disconnect(socket, 'bad-ticket'));
  }

  async message(socket: Socket, message: Bytes | string): Promise<void> {
    const state = this.#states.get(socket);
    if (!state) return;
    if (typeof message === 'string') {
      if (state.role === 'claimant') await this.#verifyClaim(socket, state, message);
      else this.#disconnect(socket, 'garbage');
    } else if (state.role === 'claimant') this.#disconnect(socket, 'garbage');
    else if (state.role === 'engine') this.#fromEngine(socket, message);
    else if (state.role === 'stranger') this.#fromPairingDevice(socket, state, message);
    else this.#fromWindow(socket, { kind: 'data', window: state.id, bytes: message });
  }

  /** Removes a socket that has closed or is about to. */
  leave(socket: Socket): void {
    // The state comes from the host, because if this close event woke the room, the socket may not be in the index.
    const state = this.#host.getState(socket);
    if (!state) return;
    this.#clearState(socket, state);
    if ('id' in state) {
      this.#toEngine({ kind: 'close', window: state.id, bytes: new Uint8Array() });
    } else if (state.role === 'engine' && this.#engine === undefined) {
      for (const window of this.#windows.values()) this.#disconnect(window, 'engine-away');
    }
  }

  #challenge(socket: Socket, name: string): void {
    const nonce = bytesToHex(randomBytes(32));
    this.#evictIfFull('claimant');
    this.#setState(socket, { role: 'claimant', name, nonce, since: this.#host.now() });
    this.#host.send(socket, `${CHALLENGE} ${nonce}`);
  }

  async #verifyClaim(socket: Socket, state: StateOf<'claimant'>, claim: string): Promise<void> {
    const [, claimMode, run, proof] = CLAIM.exec(claim) ?? [];
    const key = proof && (await checkNameProof(proof, state.name, state.nonce));
    if (this.#states.get(socket) !== state) return;
    if (!key || !run) return this.#disconnect(socket, 'garbage');
    if (this.#host.pinnedKey() === undefined) this.#host.pin(key);
    if (this.#host.pinnedKey() !== key) return this.#disconnect(socket, 'name-taken');

    const old = this.#liveEngine();
    if (old) {
      const rival = old.state.run !== run;
      if (rival && claimMode === 'fill') return this.#disconnect(socket, 'replaced');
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
    if (device) this.#dropSilentWindows();
    const common = { id: this.#newWindowId(), since: this.#host.now() };
    const state: SocketState = device
      ? { role: 'window', device, ...common }
      : { role: 'stranger', sent: 0, ...common };
    this.#evictIfFull(state.role);
    this.#setState(socket, state);
    this.#host.send(socket, engine ? HERE : AWAY);
  }

  /** An engine that lost power leaves a socket that looks open, so the time of its last ping is checked too. */
  #liveEngine(): { socket: Socket; state: StateOf<'engine'> } | undefined {
    const socket = this.#engine;
    const state = socket && this.#states.get(socket);
    if (!socket || state?.role !== 'engine') return undefined;
    if (!this.#isSilent(socket, state, ENGINE_TIMEOUT_MS)) return { socket, state };
    this.#disconnect(socket, 'hung-up');
    return undefined;
  }

  /**
   * A window whose network has vanished leaves a socket that looks open, here and to the engine. workerd has no TCP
   * keep-alive, so it finds out only once something is written. Each such window's next connection clears the old ones.
   */
  #dropSilentWindows(): void {
    for (const [socket, state] of this.#states) {
      if ('id' in state && this.#isSilent(socket, state, WINDOW_TIMEOUT_MS)) this.#disconnect(socket, 'hung-up');
    }
  }

  #isSilent(socket: Socket, { since }: SocketState, limitMs: number): boolean {
    const cutoff = this.#host.now() - limitMs;
    return since <= cutoff && this.#host.lastPing(socket) <= cutoff;
  }

  #fromEngine(socket: Socket, message: Bytes): void {
    const records = message.length <= MAX_ENGINE_MESSAGE_BYTES ? decodeRecords(message) : undefined;
    if (!records) this.#disconnect(socket, 'garbage');
    for (const { kind, window: id, bytes } of records ?? []) {
      const window = this.#windows.get(id);
      if (!window) continue;
      if (kind === 'close') this.#disconnect(window, 'hung-up');
      else if (this.#host.backlog(window) > MAX_BUFFERED_BYTES) this.#disconnect(window, 'busy');
      else this.#host.send(window, bytes);
    }
  }

  #fromPairingDevice(socket: Socket, state: StateOf<'stranger'>, bytes: Bytes): void {
    if (state.sent >= MAX_PAIRING_MESSAGES || bytes.length > MAX_PAIRING_MESSAGE_BYTES) {
      this.#disconnect(socket, 'garbage');
    } else {
      this.#setState(socket, { ...state, sent: state.sent + 1 });
      this.#fromWindow(socket, { kind: 'stranger', window: state.id, bytes });
    }
  }

  #fromWindow(socket: Socket, record: RelayRecord): void {
    if (!this.#engine || record.bytes.length > MAX_WINDOW_MESSAGE_BYTES) this.#disconnect(socket, 'garbage');
    // The sender is disconnected rather than the engine, or one flooding window would cut off all the others.
    else if (this.#host.backlog(this.#engine) > MAX_BUFFERED_BYTES) this.#disconnect(socket, 'busy');
    else this.#toEngine(record);
  }

  #toEngine(record: RelayRecord): void {
    if (this.#engine) this.#host.send(this.#engine, encodeRecords([record]));
  }

  /** Ids are random. A counter would restart after hibernation, and a new window could receive another's records. */
  #newWindowId(): number {
    for (;;) {
      const id = new DataView(randomBytes(4).buffer).getUint32(0);
      if (!this.#windows.has(id)) return id;
    }
  }

  #evictIfFull(role: SocketState['role']): void {
    const socket = chooseEviction(this.#states, role);
    if (socket) this.#disconnect(socket, 'busy');
  }

  #disconnect(socket: Socket, why: DisconnectReason): void {
    this.leave(socket);
    this.#host.send(socket, `${BYE} ${why}`);
    this.#host.close(socket);
  }

  #setState(socket: Socket, state: SocketState): void {
    this.#host.setState(socket, state);
    this.#index(socket, state);
  }

  #index(socket: Socket, state: SocketState): void {
    this.#states.set(socket, state);
    if ('id' in state) this.#windows.set(state.id, socket);
    if (state.role === 'engine') this.#engine = socket;
  }

  #clearState(socket: Socket, state: SocketState): void {
    this.#host.setState(socket, undefined);
    this.#states.delete(socket);
    if ('id' in state) this.#windows.delete(state.id);
    if (this.#engine === socket) this.#engine = undefined;
  }
}
