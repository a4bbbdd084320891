// Noise's transport phase. Nonces are counters that are never sent, so a frame out of order fails to decrypt.
import type { Bytes } from '@belay/wire';
import { type Aead, encodeNonce } from './cipher.ts';

/** Callbacks run in call order: immediately with a synchronous cipher, and later with an asynchronous one. */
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

  seal(frame: Uint8Array, callback: (sealed: Bytes) => void): void {
    this.#inOrder(this.#outgoing.seal(encodeNonce(this.#sealed++), frame), callback);
  }

  /** An altered, replayed or out-of-order frame gives undefined, after which the channel must be dropped. */
  open(sealed: Bytes, callback: (frame: Bytes | undefined) => void): void {
    this.#inOrder(this.#incoming.open(encodeNonce(this.#opened++), sealed), callback);
  }

  /** Runs the callback after the callbacks of all earlier calls. */
  drain(callback: () => void): void {
    this.#inOrder(undefined, callback);
  }

  #inOrder<T>(result: T | Promise<T>, callback: (value: T) => void): void {
    if (this.#backlog || result instanceof Promise) {
      this.#backlog = Promise.all([result, this.#backlog]).then(([value]) => callback(value));
    } else {
      callback(result);
    }
  }
}
