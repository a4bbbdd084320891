// Tells the engine that a user is at this window, at a limited rate, and that they have seen a turn end.
import { ATTENTION_MS, SILENCE_MS } from '@belay/wire';
import type { Session } from '../session/session.ts';

export class PresenceReporter {
  readonly #session: Session;
  #probedAt = 0;
  #reportedAt = Number.NEGATIVE_INFINITY;
  #activeAt: number;

  constructor(session: Session) {
    const { clock } = session.context;
    this.#session = session;
    this.#activeAt = clock.now();
    session.subscribe({ changed: () => clock.now() - this.#activeAt < ATTENTION_MS && session.markSeen() });
  }

  /** In a window without the keyboard, this also asks the engine to check that the holder is still reachable. */
  noteActivity(): void {
    const now = this.#session.context.clock.now();
    this.#activeAt = now;
    this.#session.markSeen();
    if (now - this.#reportedAt >= ATTENTION_MS) this.report(true);
    if (!this.#session.controls.holder || now - this.#probedAt < SILENCE_MS) return;
    this.#probedAt = now;
    this.#session.sendIfJoined({ type: 'probe' });
  }

  /** The engine holds back push notifications while a user is present at any window. */
  report(present: boolean): void {
    this.#activeAt = present ? this.#session.context.clock.now() : Number.NEGATIVE_INFINITY;
    if (present) this.#session.markSeen();
    else this.#session.handOver();
    const sent = this.#session.sendIfJoined({ type: 'attention', present });
    this.#reportedAt = sent && present ? this.#session.context.clock.now() : Number.NEGATIVE_INFINITY;
  }
}
