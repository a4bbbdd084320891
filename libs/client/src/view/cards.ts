// The question on screen. A card shows the whole command or diff, so it waits for any that did not fit in the page.
import type { Choice, QuestionEntry } from '@belay/conversation';
import type { Chat } from '../chat/chat.ts';
import type { Question } from '../view.ts';

export class Cards {
  readonly #changed: () => void;
  #whole: { readonly of: number; readonly subject: string; readonly diff?: string } | undefined;
  #fetching = false;

  constructor(changed: () => void) {
    this.#changed = changed;
  }

  current(chat: Chat, localTime: (at: number) => number): Question | undefined {
    const entry = chat.timeline.status.questions.find(({ form }) => form === 'permission');
    const text = entry && this.#text(chat, entry);
    if (!entry || !text) return undefined;
    const { id, tool, title, always, at } = entry;
    return { id, tool, title, ...text, always: always?.label, since: localTime(at), answered: answerTo(chat, id) };
  }

  #text({ blobs }: Chat, { id, subject, diff }: QuestionEntry): { subject: string; diff?: string } | undefined {
    if (!subject.whole && !diff?.whole) return { subject: subject.text, diff: diff?.text };
    if (this.#whole?.of === id) return { subject: this.#whole.subject, diff: this.#whole.diff };
    if (this.#fetching) return undefined;
    this.#fetching = true;
    Promise.all([blobs.whole(subject), diff && blobs.whole(diff)])
      .then(([subject, diff]) => {
        this.#whole = { of: id, subject, diff };
        this.#changed();
      })
      // The link is down, and its return is a change that brings us back here.
      .catch(() => {})
      .finally(() => {
        this.#fetching = false;
      });
    return undefined;
  }
}

function answerTo({ outbox }: Chat, question: number): Choice | undefined {
  for (const request of outbox.requests)
    if (request.kind === 'answer' && request.question === question) return request.choice;
  return undefined;
}
