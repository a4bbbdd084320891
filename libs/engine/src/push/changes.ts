// Tells listeners when a conversation starts or ceases to run or wait, which is far rarer than any change to it.
import { activityOf, type Status } from '@belay/conversation';
import type { Cancel } from '@belay/wire';

export type ChangeListener = (conversation: string, before: Status, after: Status) => void;

export class Changes {
  readonly #seen = new WeakMap<object, Status>();
  readonly #listeners = new Set<ChangeListener>();

  listen(listener: ChangeListener): Cancel {
    this.#listeners.add(listener);
    return () => this.#listeners.delete(listener);
  }

  /** How a conversation stands as it is loaded is no change. */
  observe(conversation: string, transcript: { readonly status: Status }): void {
    const before = this.#seen.get(transcript);
    const after = transcript.status;
    this.#seen.set(transcript, after);
    if (!before || standing(before) === standing(after)) return;
    for (const listener of this.#listeners) listener(conversation, before, after);
  }
}

const standing = (status: Status): string => `${activityOf(status)} ${status.turn?.id} ${status.questions[0]?.id}`;
