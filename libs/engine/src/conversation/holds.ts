// The holds that keep messages from starting while a person edits them.
import { type Hold, MAX_QUEUE } from '@belay/conversation';
import type { Ledger } from '../store/ledger.ts';
import type { Transcript } from './transcript.ts';

export class Holds {
  readonly #transcript: Transcript;
  readonly #ledger: Ledger;

  constructor(transcript: Transcript, ledger: Ledger) {
    this.#transcript = transcript;
    this.#ledger = ledger;
  }

  /** It takes the place of any earlier hold on the same message, which may not have arrived yet. */
  add(hold: Hold): void {
    const others = this.#all.filter(({ messages }) => !messages.some((id) => hold.messages.includes(id)));
    // Messages that never arrive must not make the list grow for ever.
    const oldestUnused = others.length < 2 * MAX_QUEUE ? undefined : others.find((each) => !this.#isQueued(each));
    this.#transcript.set({ holds: [...others.filter((each) => each !== oldestUnused), hold] });
  }

  remove(unwanted: (hold: Hold) => boolean): void {
    const holds = this.#all.filter((hold) => !unwanted(hold));
    if (holds.length < this.#all.length) this.#transcript.set({ holds: holds.length > 0 ? holds : undefined });
  }

  /** Removes those whose message has been replaced or withdrawn. */
  prune(): void {
    this.remove((hold) => !this.#isQueued(hold) && hold.messages.every((id) => this.#ledger.used(id)));
  }

  get #all(): readonly Hold[] {
    return this.#transcript.status.holds ?? [];
  }

  #isQueued({ messages }: Hold): boolean {
    return this.#transcript.status.queue.some(({ id }) => messages.includes(id));
  }
}
