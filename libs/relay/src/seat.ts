// The seam between a room and its runtime. All that a room knows is kept here, where hibernation cannot lose it.
import type { Bytes } from '@belay/wire';

export type Arrival =
  | { readonly role: 'engine'; readonly name: string }
  /** The operator, who frees the name. */
  | { readonly role: 'release'; readonly name: string }
  | { readonly role: 'window'; readonly name: string; readonly ticket: string | undefined };

/** What a socket is to the room, and since when. */
export type Seat = { readonly since: number } & (
  | { readonly role: 'claimant'; readonly name: string; readonly nonce: string }
  /** `run` tells an engine's own second dial from another engine with the same key. */
  | { readonly role: 'engine'; readonly run: string }
  | { readonly role: 'window'; readonly id: number; readonly device: string }
  | { readonly role: 'stranger'; readonly id: number; readonly sent: number }
);

/** None of the calls on a socket throws, or calls back into the room. */
export interface RoomHost<Socket> {
  now(): number;
  /** The signing key that owns this room's name. It is all that a relay stores. */
  pinnedKey(): string | undefined;
  /** Undefined frees the name. */
  pin(key: string | undefined): void;
  seatOf(socket: Socket): Seat | undefined;
  seat(socket: Socket, seat: Seat | undefined): void;
  send(socket: Socket, message: Bytes | string): void;
  close(socket: Socket): void;
  /** Bytes sent that the far end has yet to take, or 0 where the runtime cannot tell. */
  backlog(socket: Socket): number;
  /** When the runtime last answered the socket's ping, or 0. */
  lastPing(socket: Socket): number;
}
