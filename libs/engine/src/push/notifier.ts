// Decides what is worth a push, and holds it back for as long as a person is active in some window.
import { head, type Status } from '@belay/conversation';
import { Alarm, ATTENTION_MS, type Clock, LONG_TURN_MS } from '@belay/wire';

/** A person counts as active for this long after their window last said so. */
export const QUIET_MS: number = 3 * ATTENTION_MS;
const SUBJECT_LENGTH = 300;

export type News = { readonly kind: 'question'; readonly text: string } | { readonly kind: 'ended' };

export interface Sender {
  /** Some device has asked for pushes, and could open what they point to. */
  wanted(): boolean;
  /** `stands` turns false once the news is out of date, and no longer worth another try. */
  send(conversation: string, news: News, stands: () => boolean): void;
}

export class Notifier {
  readonly #clock: Clock;
  readonly #sender: Sender;
  readonly #alarm: Alarm;
  /** By conversation, the news that still stands. */
  readonly #news = new Map<string, News>();
  readonly #sent = new WeakSet<News>();
  /** By window, when its person stops counting as active. */
  readonly #activeUntil = new Map<string, number>();

  constructor(clock: Clock, sender: Sender) {
    this.#clock = clock;
    this.#sender = sender;
    this.#alarm = new Alarm(clock, () => this.#release());
  }

  changed(conversation: string, before: Status, after: Status): void {
    const question = after.questions[0];
    if (question && question.id === before.questions[0]?.id) return;
    this.#news.delete(conversation);
    const news = newsOf(before, after, this.#clock.now());
    if (news && this.#sender.wanted()) this.#news.set(conversation, news);
    this.#release();
  }

  /** A person has used this window, and so has seen its turn end. A question that they leave waiting is still news. */
  present(window: string, conversation: string): void {
    this.#activeUntil.set(window, this.#clock.now() + QUIET_MS);
    if (this.#news.get(conversation)?.kind === 'ended') this.#news.delete(conversation);
    this.#release();
  }

  away(window: string): void {
    this.#activeUntil.delete(window);
    this.#release();
  }

  close(): void {
    this.#news.clear();
    this.#alarm.clear();
  }

  #release(): void {
    const now = this.#clock.now();
    this.#alarm.clear();
    for (const [window, until] of this.#activeUntil) if (until <= now) this.#activeUntil.delete(window);
    const held = [...this.#news].filter(([, news]) => !this.#sent.has(news));
    if (this.#activeUntil.size === 0) {
      for (const [conversation, news] of held) {
        this.#sent.add(news);
        this.#sender.send(conversation, news, () => this.#news.get(conversation) === news);
      }
    } else if (held.length > 0) this.#alarm.set(Math.max(...this.#activeUntil.values()) - now);
  }
}

function newsOf({ turn }: Status, after: Status, now: number): News | undefined {
  const [question] = after.questions;
  if (question) return { kind: 'question', text: `${question.title}\n${head(question.subject.text, SUBJECT_LENGTH)}` };
  const endedByItself = turn && !turn.stopping && !after.turn;
  return endedByItself && now - turn.at > LONG_TURN_MS ? { kind: 'ended' } : undefined;
}
