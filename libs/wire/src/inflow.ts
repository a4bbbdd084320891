// The receiving half of a stream: joins frames into messages, and gives credit as they are read.
import { concat } from './frame.ts';
import { MAX_FLIGHT_BYTES, MIN_FLIGHT_BYTES } from './pace.ts';
import { MAX_FRAME_BYTES } from './pipe.ts';
import type { Refusal } from './refusal.ts';

export const MAX_MESSAGE_BYTES = 8 * 1024 * 1024;
/** Below the smallest flight, or a sender could wait for credit that never comes. */
const CREDIT_BYTES = MIN_FLIGHT_BYTES / 2;

export class Inflow {
  readonly #credit: (bytes: number) => void;
  readonly #messages: Uint8Array[] = [];
  #pieces: Uint8Array[] = [];
  #pieceBytes = 0;
  #owed = 0;
  /** In whole messages that have not been read. */
  #unreadBytes = 0;
  #end: { readonly why: Refusal | undefined } | undefined;
  #wake: (() => void) | undefined;

  constructor(credit: (bytes: number) => void) {
    this.#credit = credit;
  }

  /** Throws if the sender has overstepped a limit. */
  receive(piece: Uint8Array, last: boolean): void {
    this.#owed += piece.length;
    this.#pieceBytes += piece.length;
    if (piece.length === 0) throw new Error('an empty frame');
    if (this.#owed > MAX_FLIGHT_BYTES + MAX_FRAME_BYTES) throw new Error('more data than it had credit for');
    if (this.#pieceBytes > MAX_MESSAGE_BYTES) throw new Error('a message of over 8 MiB');
    this.#pieces.push(piece);
    if (last) {
      this.#messages.push(concat(this.#pieces));
      this.#unreadBytes += this.#pieceBytes;
      this.#pieces = [];
      this.#pieceBytes = 0;
    }
    this.#wake?.();
  }

  /** Messages that are already whole can still be read. */
  end(why: Refusal | undefined): void {
    this.#end ??= { why };
    this.#wake?.();
  }

  /** The next message, or undefined after a clean end. For one reader at a time. */
  async next(): Promise<Uint8Array | undefined> {
    while (this.#messages.length === 0) {
      if (this.#end?.why) throw this.#end.why;
      if (this.#end) return undefined;
      this.#repay(CREDIT_BYTES);
      await new Promise<void>((resolve) => {
        this.#wake = resolve;
      });
    }
    const message = this.#messages.shift();
    this.#unreadBytes -= message?.length ?? 0;
    // A reader that is behind keeps its sender busy too, or the two would take turns.
    if (!this.#end) this.#repay(MAX_FRAME_BYTES);
    return message;
  }

  #repay(least: number): void {
    const bytes = this.#owed - this.#unreadBytes;
    if (bytes < least) return;
    this.#owed -= bytes;
    this.#credit(bytes);
  }
}
