// Tells listeners when a conversation starts or stops running or waiting, which is much rarer than other changes.
import { getActivity, type Status } from '@belay/conversation';
import type { Cancel } from '@belay/wire';

type ChangeListener = (conversation: string, before: Status, after: Status) => void;

export class ActivityChanges {
  readonly #seen = new WeakMap<object, Status>();
  readonly #listeners = new Set<ChangeListener>();

  listen(listener: ChangeListener): Cancel {
    this.#listeners.add(listener);
    return () => this.#listeners.delete(listener);
  }

  /** The first status that is seen after a conversation loads does not count as a change. */
  observe(conversation: string, transcript: { readonly status: Status }): void {
    const before = this.#seen.get(transcript);
    const after = transcript.status;
    this.#seen.set(transcript, after);
    if (!before || activityKey(before) === activityKey(after)) return;
    for (const listener of this.#listeners) listener(conversation, before, after);
  }
}

const activityKey = (status: Status): string => `${getActivity(status)} ${status.turn?.id} ${status.questions[0]?.id}`;
