// The interface between a room and its host. The host stores all of the room's state, so that it survives hibernation.
import type { Bytes } from '@belay/wire';

export type ConnectRequest =
  | { readonly role: 'engine'; readonly name: string }
  /** A request from the relay's administrator to free the name. */
  | { readonly role: 'release'; readonly name: string }
  | { readonly role: 'window'; readonly name: string; readonly ticket: string | undefined };

/**
 * A socket's role in its room, and when it got that role. The keys and values are stored in socket attachments. A
 * `claimant` is an engine that has not yet proved its key. A `stranger` is a device without a ticket, which may only
 * pair.
 */
export type SocketState = { readonly since: number } & (
  | { readonly role: 'claimant'; readonly name: string; readonly nonce: string }
  /** `run` is random per engine process. It tells a reconnection apart from another engine with the same key. */
  | { readonly role: 'engine'; readonly run: string }
  | { readonly role: 'window'; readonly id: number; readonly device: string }
  | { readonly role: 'stranger'; readonly id: number; readonly sent: number }
);

/** The methods that take a socket never throw, and never call back into the room. */
export interface RoomHost<Socket> {
  now(): number;
  /** The signing key that owns this room's name. A relay stores nothing else permanently. */
  pinnedKey(): string | undefined;
  /** Passing undefined frees the name. */
  pin(key: string | undefined): void;
  getState(socket: Socket): SocketState | undefined;
  setState(socket: Socket, state: SocketState | undefined): void;
  send(socket: Socket, message: Bytes | string): void;
  close(socket: Socket): void;
  /** The number of bytes still queued for the socket, or 0 if the runtime cannot tell. */
  backlog(socket: Socket): number;
  /** The time at which the host last answered a ping from the socket, or 0. */
  lastPing(socket: Socket): number;
}
