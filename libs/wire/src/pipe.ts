// The seam between a transport and everything above it: an ordered, reliable carrier of frames.
import type { Refusal } from './refusal.ts';

/** No frame is longer. The margin under 64 KiB leaves room for a Noise message's tag and keys. */
export const MAX_FRAME_BYTES = 65_000;

export type Bytes = Uint8Array<ArrayBuffer>;

export interface Pipe {
  /** Never throws and never blocks. Frames sent before the far end is there wait for it, in order. */
  send(frame: Uint8Array): void;
  /** Flushes what was sent if it can. The listener hears nothing more, not even `ended`. */
  close(): void;
}

export interface PipeListener {
  frame(frame: Uint8Array): void;
  /** Called once, last, and never from inside a call to the pipe. */
  ended(why: Refusal): void;
  /** The engine is away or does not answer, and the dial waits until it does. */
  parked?(why: Refusal): void;
}

/** Opens a pipe whose events go to `listener`, none of them before this returns. */
export type OpenPipe = (listener: PipeListener) => Pipe;

/** How a surface reaches an engine. */
export interface Transport {
  /** The machine as the person knows it, such as `otter-lamp-42`. Absent when it is this one. */
  readonly machine?: string;
  /** A dial is a login: it may wait on a person or a copy, and keeps its own time. So they go singly, and slowly. */
  readonly costly?: boolean;
  /** A dial keeps its own time, and says itself why the engine is silent. */
  readonly selfTimed?: boolean;
  /** The first frame sent may reach the engine more than once, so it must change nothing there. */
  readonly dial: OpenPipe;
}

/** Who is at the far end of a pipe, as the transport has proved it to the engine. */
export interface Peer {
  readonly via: 'local' | 'ssh' | 'relay';
  readonly device: { readonly id: string; readonly name: string };
  /** Over ssh: the account that was logged in to, and what the calling machine says that it is called. */
  readonly login?: { readonly account: string; readonly caller: string };
}

/** How a transport hands the engine a pipe. The engine calls `open` at once. */
export type Accept = (peer: Peer, open: OpenPipe) => void;
