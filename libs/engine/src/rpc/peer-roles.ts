// How the engine treats each kind of peer. Which requests each kind may send is in `request-table.ts`.
import type { Peer } from '@belay/wire';

export interface PeerRole {
  /** 0 for this machine. A nearer window's environment takes precedence over that of a more distant one. */
  readonly distance: number;
  /** How long a disconnected window has to reconnect before it loses the keyboard. */
  readonly reconnectGraceMs: number;
  /** The window supplies the environment for tools. Otherwise it comes from the transport's `Origin`. */
  readonly suppliesEnvironment: boolean;
  /** The peer may look up and attach paths outside the workspace, since they are on its own machine. */
  readonly mayNameAnyPath: boolean;
  /** A newer build makes the engine exit, so that the peer can start its own. */
  readonly mayReplaceEngine: boolean;
  /** The device has paired, and its requests count only under the pairing that they were made in (C4). */
  readonly isPaired: boolean;
  /** Typed text reaches the peer on a beat (T4), and what it can make the engine hold is limited (E6). */
  readonly isRelayed: boolean;
  /** After `belay engine stop`, the peer keeps reconnecting. Other peers must not, or they would restart the engine. */
  readonly waitsAfterEngineStop: boolean;
}

export const PEER_ROLES: Readonly<Record<Peer['via'], PeerRole>> = {
  local: {
    distance: 0,
    reconnectGraceMs: 0,
    suppliesEnvironment: true,
    mayNameAnyPath: true,
    mayReplaceEngine: true,
    isPaired: false,
    isRelayed: false,
    waitsAfterEngineStop: false,
  },
  ssh: {
    distance: 1,
    reconnectGraceMs: 3_000,
    suppliesEnvironment: false,
    mayNameAnyPath: false,
    mayReplaceEngine: true,
    isPaired: false,
    isRelayed: false,
    waitsAfterEngineStop: false,
  },
  relay: {
    distance: 2,
    reconnectGraceMs: 1_000,
    suppliesEnvironment: false,
    mayNameAnyPath: false,
    mayReplaceEngine: false,
    isPaired: true,
    isRelayed: true,
    waitsAfterEngineStop: true,
  },
  guest: {
    distance: 3,
    reconnectGraceMs: 0,
    suppliesEnvironment: false,
    mayNameAnyPath: false,
    mayReplaceEngine: false,
    isPaired: false,
    isRelayed: true,
    waitsAfterEngineStop: true,
  },
};
