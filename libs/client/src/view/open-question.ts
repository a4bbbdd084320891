// The question to show. A user must see the whole command or diff, so a clipped question waits for its full text.
import type { QuestionEntry } from '@belay/conversation';
import type { Session } from '../session/session.ts';
import type { Question } from './view.ts';

type QuestionText = Pick<Question, 'subject' | 'diff'>;

export class OpenQuestion {
  readonly #session: Session;
  readonly #changed: () => void;
  #fetched: { readonly question: number; readonly text: QuestionText } | undefined;
  #fetching = false;

  constructor(session: Session, changed: () => void) {
    this.#session = session;
    this.#changed = changed;
  }

  current(): Question | undefined {
    const { status, unsent, context } = this.#session;
    const entry = status.questions.find(({ form }) => form === 'permission');
    const text = entry && this.#fullText(entry);
    if (!entry || !text) return undefined;
    const { id, tool, title, reason, optional, always, at } = entry;
    const answered = unsent.filter((request) => request.kind === 'answer').find(({ question }) => question === id);
    const since = context.engine.localTime(at);
    return { id, tool, title, reason, optional, ...text, always: always?.label, since, answered: answered?.choice };
  }

  #fullText({ id, subject, diff }: QuestionEntry): QuestionText | undefined {
    const { blobs } = this.#session;
    if (!subject.whole && !diff?.whole) return { subject: subject.text, diff: diff?.text };
    if (this.#fetched?.question === id) return this.#fetched.text;
    if (this.#fetching) return undefined;
    this.#fetching = true;
    Promise.all([blobs.fullText(subject), diff && blobs.fullText(diff)])
      .then(([subject, diff]) => {
        this.#fetched = { question: id, text: { subject, diff } };
        this.#changed();
      })
      // The connection is down. When it returns, the view is rebuilt, which retries the fetch.
      .catch(() => {})
      .finally(() => {
        this.#fetching = false;
      });
    return undefined;
  }
}
