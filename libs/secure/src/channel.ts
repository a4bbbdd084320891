// Noise's transport phase. Nonces are counted and never sent, so a frame out of place simply fails to open.
import type { Bytes } from '@belay/wire';
import { type Aead, nonceOf } from './cipher.ts';

/** Results reach their callbacks in the order of the calls: at once with a synchronous cipher, otherwise later. */
export class Channel {
  readonly #outgoing: Aead;
  readonly #incoming: Aead;
  #sealed = 0;
  #opened = 0;
  #backlog: Promise<void> | undefined;

  constructor(outgoing: Aead, incoming: Aead) {
    this.#outgoing = outgoing;
    this.#incoming = incoming;
  }

  seal(frame: Uint8Array, then: (sealed: Bytes) => void): void {
    this.#inOrder(this.#outgoing.seal(nonceOf(this.#sealed++), frame), then);
  }

  /** A frame that was altered, replayed, or follows a gap comes out undefined, and the channel must be dropped. */
  open(sealed: Bytes, then: (frame: Bytes | undefined) => void): void {
    this.#inOrder(this.#incoming.open(nonceOf(this.#opened++), sealed), then);
  }

  /** Runs once every earlier call has had its result. */
  drain(then: () => void): void {
    this.#inOrder(undefined, then);
  }

  #inOrder<T>(result: T | Promise<T>, then: (value: T) => void): void {
    if (this.#backlog || result instanceof Promise) {
      this.#backlog = Promise.all([result, this.#backlog]).then(([value]) => then(value));
    } else {
      then(result);
    }
  }
}
