// Tells the engine that a user is at this window, at a limited rate.
import { ATTENTION_MS, SILENCE_MS } from '@belay/wire';
import type { Session } from '../session/session.ts';

export class PresenceReporter {
  readonly #session: Session;
  #probedAt = 0;
  #reportedAt = Number.NEGATIVE_INFINITY;

  constructor(session: Session) {
    this.#session = session;
  }

  /** In a window without the keyboard, this also asks the engine to check that the holder is still reachable. */
  noteActivity(): void {
    const now = this.#session.context.clock.now();
    if (now - this.#reportedAt >= ATTENTION_MS) this.report(true);
    if (!this.#session.controls.holder || now - this.#probedAt < SILENCE_MS) return;
    this.#probedAt = now;
    this.#session.sendIfJoined({ type: 'probe' });
  }

  /** The engine holds back push notifications while a user is present at any window. */
  report(present: boolean): void {
    const sent = this.#session.sendIfJoined({ type: 'attention', present });
    this.#reportedAt = sent && present ? this.#session.context.clock.now() : Number.NEGATIVE_INFINITY;
  }
}
