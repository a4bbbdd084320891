// Keeps a stray key or tap from answering a question (C8). Answers count only after a second on screen with no typing.
import { Alarm, type Clock } from '@belay/wire';

const QUIET_MS = 1_000;

export class AnswerDelay {
  readonly #timer: Alarm;
  #question: number | undefined;

  /** `armed` is called when the question becomes answerable. */
  constructor(clock: Clock, armed: () => void) {
    this.#timer = new Alarm(clock, armed);
  }

  /** The id of the question that may be answered now, if any. */
  get answerable(): number | undefined {
    return this.#timer.pending ? undefined : this.#question;
  }

  /** Sets the question that is on screen. Returns whether that is a change. */
  show(question: number | undefined): boolean {
    if (question === this.#question) return false;
    this.#question = question;
    this.restart();
    return true;
  }

  /** Call when the user types. */
  restart(): void {
    if (this.#question === undefined) this.#timer.clear();
    else this.#timer.set(QUIET_MS);
  }
}
