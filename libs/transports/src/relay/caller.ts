// The seam between the engine's trunk and whoever is on one of the relay's other sockets: a window, or a stranger.
import type { Bytes, Refusal } from '@belay/wire';

/** The way back to one caller. It does nothing once the caller is gone. */
export interface Extension {
  send(bytes: Bytes): void;
  hangUp(): void;
}

export interface Caller {
  receive(bytes: Bytes): void;
  /** The far end or the trunk went away. Not called after `hangUp`. */
  gone(why: Refusal): void;
}
