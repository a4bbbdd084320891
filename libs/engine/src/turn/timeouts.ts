// Answers the questions that the policy gives a time limit, when that runs out.
import type { Answer } from '@belay/guard';
import { Alarm, type Clock } from '@belay/wire';
import type { Transcript } from '../conversation/transcript.ts';

/** A timer stands still while the machine sleeps, and overflows after 24 days. */
const LONGEST_WAIT_MS = 60_000;

export class Timeouts {
  readonly #transcript: Transcript;
  readonly #clock: Clock;
  readonly #answer: (question: number, answer: Answer) => void;
  readonly #alarm: Alarm;

  constructor(transcript: Transcript, clock: Clock, answer: (question: number, answer: Answer) => void) {
    this.#transcript = transcript;
    this.#clock = clock;
    this.#answer = answer;
    this.#alarm = new Alarm(clock, () => this.review());
  }

  review(): void {
    const waits = this.#transcript.status.questions.flatMap(({ timeout }) =>
      timeout ? timeout.at - this.#clock.now() : [],
    );
    const ahead = waits.filter((wait) => wait > 0);
    if (ahead.length > 0) this.#alarm.set(Math.min(LONGEST_WAIT_MS, ...ahead));
    for (const { id, timeout } of this.#transcript.status.questions) {
      if (timeout && timeout.at <= this.#clock.now()) this.#answer(id, { choice: timeout.choice });
    }
  }

  clear(): void {
    this.#alarm.clear();
  }
}
