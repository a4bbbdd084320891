// Sends a review's reverts as tasks, and follows each to its outcome.
import { type Entry, newId } from '@belay/conversation';
import type { Revert } from '@belay/wire';
import type { Session } from '../session/session.ts';

export interface Notice {
  readonly tone: 'info' | 'warning';
  readonly text: string;
}

const STOPPED: Notice = { tone: 'warning', text: 'The revert was stopped.' };

export class PendingReverts {
  readonly #session: Session;
  readonly #ended: (outcome: Notice) => void;
  readonly #messages = new Set<string>();
  /** Set while a revert is the running turn, to what would be said if it ended now. */
  #outcome: Notice | undefined;

  constructor(session: Session, ended: (outcome: Notice) => void) {
    this.#session = session;
    this.#ended = ended;
    session.subscribe({
      entry: (entry) => this.#follow(entry),
      rejected: ({ id }, { sentence, outcome }) =>
        this.#messages.has(id) && ended({ tone: 'warning', text: sentence ?? outcome }),
    });
  }

  /** Whether the last turn in the transcript is a revert whose end has not been read. */
  get hasBegun(): boolean {
    return this.#outcome !== undefined;
  }

  get isRunning(): boolean {
    return this.hasBegun && this.#session.status.turn !== undefined;
  }

  /** Whether a revert is in the outbox or the queue. */
  get isWaiting(): boolean {
    const { unsent, status } = this.#session;
    return [...unsent, ...status.queue].some(({ id }) => this.#messages.has(id));
  }

  /** A task queues behind a running turn, and waits in the outbox when offline. */
  async send(text: string, revert: Revert): Promise<void> {
    const id = newId();
    this.#messages.add(id);
    await this.#session.send({ id, text, task: { name: 'revert', argument: JSON.stringify(revert) } });
  }

  #follow(entry: Entry): void {
    if (entry.kind === 'message' && entry.turn === undefined)
      this.#outcome = this.#messages.has(entry.message) ? STOPPED : undefined;
    const outcome = this.#outcome;
    if (!outcome) return;
    if (entry.kind === 'notice') this.#outcome = { tone: entry.tone, text: entry.sentence };
    else if (entry.kind === 'result' && entry.status === 'denied')
      this.#outcome = { tone: 'warning', text: `Nothing was reverted. ${entry.output.text}` };
    else if (entry.kind === 'end') {
      this.#outcome = undefined;
      this.#ended(entry.sentence ? { tone: 'warning', text: entry.sentence } : outcome);
    }
  }
}
