// Tells the engine, sparingly, that a person is at this window.
import { ATTENTION_MS, type Clock, SILENCE_MS, type WindowMessage } from '@belay/wire';

export class Attention {
  readonly #clock: Clock;
  readonly #send: (message: WindowMessage) => boolean;
  #probedAt = 0;
  #toldAt = Number.NEGATIVE_INFINITY;

  constructor(clock: Clock, send: (message: WindowMessage) => boolean) {
    this.#clock = clock;
    this.#send = send;
  }

  /** At a watcher, the engine also looks whether the holder's lid has closed. */
  stir(watching: boolean): void {
    const now = this.#clock.now();
    if (now - this.#toldAt >= ATTENTION_MS) this.tell(true);
    if (!watching || now - this.#probedAt < SILENCE_MS) return;
    this.#probedAt = now;
    this.#send({ type: 'probe' });
  }

  /** Pushes wait while a person is present at any window. */
  tell(present: boolean): void {
    const told = this.#send({ type: 'attention', present });
    this.#toldAt = told && present ? this.#clock.now() : Number.NEGATIVE_INFINITY;
  }
}
