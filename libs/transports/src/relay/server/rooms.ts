// Hosts all of a relay's rooms in one process, on the ws library. The key that owns each name is stored in a file.
import { existsSync, readFileSync, rmSync } from 'node:fs';
import { join } from 'node:path';
import type { Duplex } from 'node:stream';
import { createFile } from '@belay/home';
import { type ConnectRequest, PING, PONG, Room, type RoomHost, type SocketState } from '@belay/relay';
import type { Clock } from '@belay/wire';
import type { WebSocket } from 'ws';
import { ConnectionCap } from './connection-cap.ts';

const INTERNAL_ERROR = 1011;
/** The limit on sockets that have not yet confirmed a close. Each may be buffering most of a message. */
const MAX_CLOSING_SOCKETS = 32;

export class Rooms {
  readonly #folder: string;
  readonly #clock: Clock;
  readonly #rooms = new Map<string, Room<WebSocket>>();
  readonly #states = new WeakMap<WebSocket, SocketState | undefined>();
  readonly #lastPings = new WeakMap<WebSocket, number>();
  readonly #streams = new WeakMap<WebSocket, Duplex>();
  readonly #closing = new ConnectionCap(MAX_CLOSING_SOCKETS);

  constructor(folder: string, clock: Clock) {
    this.#folder = folder;
    this.#clock = clock;
  }

  /** Checks a request, and returns the function to call with its socket after the WebSocket upgrade. */
  async prepareJoin(joinRequest: ConnectRequest): Promise<(socket: WebSocket, stream: Duplex) => void> {
    const room = this.#findRoom(joinRequest);
    const accept = await room.admit(joinRequest);
    return (socket, stream) => {
      this.#streams.set(socket, stream);
      socket.on('message', (data: Buffer<ArrayBuffer>, binary) => {
        const message = binary ? data : data.toString();
        if (message === PING) this.#pong(socket);
        else room.message(socket, message).catch(() => this.#close(socket, INTERNAL_ERROR));
      });
      socket.on('error', () => {
        room.leave(socket);
        this.#closing.add(stream);
      });
      socket.on('close', () => room.leave(socket));
      accept(socket);
    };
  }

  /** A room is cached only if its name is owned or being claimed, so that probing for names uses no memory. */
  #findRoom({ name, role }: ConnectRequest): Room<WebSocket> {
    const known = this.#rooms.get(name);
    if (known) return known;
    const host = this.#createHost(join(this.#folder, 'names', name));
    const room = new Room(host, []);
    if (role === 'engine' || host.pinnedKey() !== undefined) this.#rooms.set(name, room);
    return room;
  }

  #pong(socket: WebSocket): void {
    this.#lastPings.set(socket, this.#clock.now());
    // Data that is already queued serves as the reply, and a peer that never reads must not make the queue grow.
    if (socket.bufferedAmount === 0) socket.send(PONG);
  }

  #close(socket: WebSocket, code: number): void {
    const stream = this.#streams.get(socket);
    socket.close(code);
    if (stream) this.#closing.add(stream);
  }

  #createHost(keyPath: string): RoomHost<WebSocket> {
    return {
      now: () => this.#clock.now(),
      pinnedKey: () => (existsSync(keyPath) ? readFileSync(keyPath, 'utf8').trim() : undefined),
      pin: (key) => (key === undefined ? rmSync(keyPath) : createFile(keyPath, `${key}\n`)),
      getState: (socket) => this.#states.get(socket),
      setState: (socket, state) => this.#states.set(socket, state),
      // A message that will be queued is copied. As a view it would keep its whole batch in memory, uncounted.
      send: (socket, message) =>
        socket.send(typeof message === 'string' || socket.bufferedAmount === 0 ? message : new Uint8Array(message)),
      close: (socket) => this.#close(socket, 1000),
      backlog: (socket) => socket.bufferedAmount,
      lastPing: (socket) => this.#lastPings.get(socket) ?? 0,
    };
  }
}
