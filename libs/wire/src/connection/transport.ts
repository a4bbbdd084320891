// The interfaces that a transport implements. A pipe carries frames reliably and in order.
import type { Refusal } from '../refusals/refusal.ts';

/** The margin under 64 KiB leaves room for a Noise message's tag and keys. */
export const MAX_FRAME_BYTES = 65_000;

export type Bytes = Uint8Array<ArrayBuffer>;

export interface Pipe {
  /** Never throws and never blocks. Frames that are sent before the peer is connected are buffered in order. */
  send(frame: Uint8Array): void;
  /** Flushes pending frames if possible. The listener gets no more calls, not even `ended`. */
  close(): void;
}

export interface PipeListener {
  frame(frame: Uint8Array): void;
  /** Called once, as the last event, and never from inside a call to the pipe. */
  ended(why: Refusal): void;
  /** The engine is offline or not answering, and this dial stays open to wait for it. */
  parked?(why: Refusal): void;
}

/** Opens a pipe. No method of `listener` is called before this returns. */
export type OpenPipe = (listener: PipeListener) => Pipe;

/** A way for a surface to reach an engine. */
export interface Transport {
  /** The name by which the user knows the machine, such as `otter-lamp-42`. Undefined for this machine. */
  readonly machine?: string;
  /**
   * Each dial is a login, which may wait for a password or an upload. Such dials run one at a time, with no timeout.
   */
  readonly costly?: boolean;
  /** The transport times out its own dials, and reports why the engine is silent. */
  readonly selfTimed?: boolean;
  /** A relay carries the frames, and sees the time and size of each. */
  readonly isRelayed?: boolean;
  /** The first frame may reach the engine more than once, so it must not change any state there. */
  readonly dial: OpenPipe;
}

/** Who is at the other end of a pipe, as authenticated by the transport. */
export interface Peer {
  readonly via: 'local' | 'ssh' | 'relay' | 'guest';
  /** Set for a guest: the one conversation that it may read. */
  readonly conversation?: string;
  readonly device: { readonly id: string; readonly name: string };
  /** Set over ssh: the account that was logged in to, and the name that the calling machine gives itself. */
  readonly login?: { readonly account: string; readonly caller: string };
}

/** Hands the engine a new pipe. The engine calls `open` immediately. */
export type Accept = (peer: Peer, open: OpenPipe) => void;
