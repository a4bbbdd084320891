// The receiving half of a stream: joins frames into messages, and grants the sender credit as they are read.

import type { Refusal } from '../refusals/refusal.ts';
import { type BufferMeter, ITEM_BYTES } from './buffer-meter.ts';
import { MAX_WINDOW_BYTES, MIN_WINDOW_BYTES } from './congestion-window.ts';
import { concat } from './frame.ts';
import { MAX_FRAME_BYTES } from './transport.ts';

const MAX_MESSAGE_BYTES = 8 * 1024 * 1024;
/** Must be below the smallest congestion window, or a sender could wait for credit that never comes. */
const CREDIT_BYTES = MIN_WINDOW_BYTES / 2;

export class ReceiveBuffer {
  /** An idle reader grants credit once it has read this much. */
  creditBytes: number = CREDIT_BYTES;
  readonly #sendCredit: (bytes: number) => void;
  readonly #meter: BufferMeter;
  #messages: Uint8Array[] = [];
  #pieces: Uint8Array[] = [];
  #pieceBytes = 0;
  #uncreditedBytes = 0;
  /** The bytes of complete messages that have not been read yet. */
  #unreadBytes = 0;
  /** The sizes of the request and of the latest message, which a reader keeps while it waits for the next. */
  #keptBytes: [first: number, latest: number] | undefined;
  #end: { readonly why: Refusal | undefined } | undefined;
  #wake: (() => void) | undefined;

  constructor(credit: (bytes: number) => void, meter: BufferMeter) {
    this.#sendCredit = credit;
    this.#meter = meter;
  }

  /** Throws if the sender has exceeded a limit. */
  receive(piece: Uint8Array, last: boolean): void {
    this.#uncreditedBytes += piece.length;
    this.#pieceBytes += piece.length;
    if (piece.length === 0) throw new Error('an empty frame');
    if (this.#uncreditedBytes > MAX_WINDOW_BYTES + MAX_FRAME_BYTES) throw new Error('more data than it had credit for');
    if (this.#pieceBytes > MAX_MESSAGE_BYTES) throw new Error('a message of over 8 MiB');
    // A small piece is copied, or it could keep a much larger buffer in memory.
    this.#pieces.push(last || piece.length > MIN_WINDOW_BYTES ? piece : concat([piece]));
    if (last) {
      this.#messages.push(concat(this.#pieces));
      this.#unreadBytes += this.#pieceBytes;
      this.#pieces = [];
      this.#pieceBytes = 0;
    }
    this.#wake?.();
    this.#measure();
  }

  /** Call after the end, when nothing more will be read. */
  discard(): void {
    [this.#messages, this.#pieces, this.#keptBytes] = [[], [], undefined];
    [this.#unreadBytes, this.#pieceBytes] = [0, 0];
    this.#measure();
  }

  /** Messages that are already complete can still be read afterwards. */
  end(why: Refusal | undefined): void {
    this.#end ??= { why };
    this.#wake?.();
  }

  /** Returns the next message, or undefined after a clean end. Only one call may be pending at a time. */
  async next(): Promise<Uint8Array | undefined> {
    while (this.#messages.length === 0) {
      if (this.#end?.why) throw this.#end.why;
      if (this.#end) return undefined;
      this.#grantCredit(this.creditBytes);
      await new Promise<void>((resolve) => {
        this.#wake = resolve;
      });
    }
    const message = this.#messages.shift();
    const size = message?.length ?? 0;
    this.#unreadBytes -= size;
    this.#keptBytes = this.#keptBytes ? [this.#keptBytes[0], size] : [size, 0];
    // Grant credit even while more messages wait, or the sender would sit idle until the reader had caught up.
    if (!this.#end) this.#grantCredit(MAX_FRAME_BYTES);
    this.#measure();
    return message;
  }

  #measure(): void {
    const [first, latest] = this.#keptBytes ?? [0, 0];
    const items = this.#messages.length + this.#pieces.length;
    this.#meter.set(first + latest + this.#unreadBytes + this.#pieceBytes + items * ITEM_BYTES);
  }

  #grantCredit(minimum: number): void {
    const bytes = this.#uncreditedBytes - this.#unreadBytes;
    if (bytes < minimum) return;
    this.#uncreditedBytes -= bytes;
    this.#sendCredit(bytes);
  }
}
