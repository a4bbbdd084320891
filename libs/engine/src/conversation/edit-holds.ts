// Tracks the holds that keep queued messages from starting while a user edits them (C5).
import { type Hold, MAX_QUEUE } from '@belay/conversation';
import type { ConversationStore } from '../store/conversation-store.ts';
import type { Transcript } from './transcript.ts';

export class EditHolds {
  readonly #transcript: Transcript;
  readonly #store: ConversationStore;

  constructor(transcript: Transcript, store: ConversationStore) {
    this.#transcript = transcript;
    this.#store = store;
  }

  /** Replaces any earlier hold on the same message. The message itself may not have arrived yet. */
  add(hold: Hold): void {
    const others = this.#all.filter(({ messages }) => !messages.some((id) => hold.messages.includes(id)));
    // Holds on messages that never arrive must not make the list grow without limit.
    const oldestUnused = others.length < 2 * MAX_QUEUE ? undefined : others.find((each) => !this.#isQueued(each));
    this.#transcript.set({ holds: [...others.filter((each) => each !== oldestUnused), hold] });
  }

  remove(unwanted: (hold: Hold) => boolean): void {
    const holds = this.#all.filter((hold) => !unwanted(hold));
    if (holds.length < this.#all.length) this.#transcript.set({ holds: holds.length > 0 ? holds : undefined });
  }

  /** Removes the holds whose message has been replaced or withdrawn. */
  prune(): void {
    this.remove((hold) => !this.#isQueued(hold) && hold.messages.every((id) => this.#store.used(id)));
  }

  get #all(): readonly Hold[] {
    return this.#transcript.status.holds ?? [];
  }

  #isQueued({ messages }: Hold): boolean {
    return this.#transcript.status.queue.some(({ id }) => messages.includes(id));
  }
}
