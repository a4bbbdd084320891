// Moves messages from the queue into the transcript and the agent's history, and keeps the conversation's title.
import { type Entry, head, isHeldForEdit, nameOf, type Queued, without } from '@belay/conversation';
import type { Transcript } from '../conversation/transcript.ts';
import type { Ledger } from '../store/ledger.ts';

const TITLE_LENGTH = 80;

export class Intake {
  readonly #transcript: Transcript;
  readonly #ledger: Ledger;

  constructor(transcript: Transcript, ledger: Ledger) {
    this.#transcript = transcript;
    this.#ledger = ledger;
  }

  /** With `turn`, the message goes into that running turn. */
  take(queued: Queued, turn?: number): Entry<'message'> {
    const { id, device, body, files, task } = queued;
    const transcript = this.#transcript;
    const text = transcript.expand(body);
    const said = { message: id, device, body: transcript.clip(text), files, task, turn };
    const entry = transcript.append({ kind: 'message', ...said });
    transcript.set({ queue: without(transcript.status.queue, [id]) });
    if (!task) this.#ledger.remember({ kind: 'prompt', text, files: files ?? [] });
    const title = task ? '' : gistOf(entry);
    this.#ledger.took(id, title, entry.at);
    if (title && !transcript.status.title) transcript.set({ title });
    return entry;
  }

  /** Takes the messages that are meant for the running turn. True if there were any. */
  steer(): boolean {
    const { status } = this.#transcript;
    const { turn, queue } = status;
    const steering = queue.filter(({ id, steer, task }) => steer && !task && !isHeldForEdit(status, id));
    if (!turn || turn.task || steering.length === 0) return false;
    this.#transcript.commit(() => {
      for (const message of steering) this.take(message, turn.id);
    });
    return true;
  }

  /** A person's title stays, whatever an agent comes up with later. */
  entitle(text: string, by: 'person' | 'agent'): void {
    const transcript = this.#transcript;
    const title = oneLine(text);
    if (!title || (by === 'agent' && transcript.status.renamed)) return;
    transcript.commit(() => {
      transcript.set({ title, renamed: by === 'person' || undefined });
      this.#ledger.setTitle(title);
    });
  }
}

export const gistOf = ({ body, files = [] }: Entry<'message'>): string =>
  oneLine(body.text) || oneLine(files.map(nameOf).join(', '));

const oneLine = (text: string): string => head(head(text.trim(), 1000).replace(/\s+/g, ' '), TITLE_LENGTH);
