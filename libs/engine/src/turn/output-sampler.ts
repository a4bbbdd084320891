// Limits the live output that a running tool adds to the transcript: its first 16 KB, and then a sample each second.
import { head, tail } from '@belay/conversation';
import { Alarm, type Clock } from '@belay/wire';

const FULL_LENGTH = 16 * 1024;
const SAMPLE_LENGTH = 400;
const SAMPLE_MS = 1_000;

export class OutputSampler {
  readonly #show: (text: string) => void;
  readonly #timer: Alarm;
  #remaining = FULL_LENGTH;
  #unshown = '';
  #skipped = false;

  constructor(clock: Clock, show: (text: string) => void) {
    this.#show = show;
    this.#timer = new Alarm(clock, () => {
      const lines = this.#unshown.slice(this.#unshown.slice(0, -1).indexOf('\n') + 1);
      show(this.#skipped ? `\n…\n${lines}` : this.#unshown);
      this.#unshown = '';
      this.#skipped = false;
    });
  }

  add(output: string): void {
    const shown = head(output, this.#remaining);
    if (shown) this.#show(shown);
    this.#remaining = shown.length < output.length ? 0 : this.#remaining - shown.length;
    if (shown.length === output.length) return;
    const unshown = this.#unshown + output.slice(shown.length);
    this.#skipped ||= unshown.length > SAMPLE_LENGTH;
    this.#unshown = tail(unshown, SAMPLE_LENGTH);
    this.#timer.ensure(SAMPLE_MS);
  }

  close(): void {
    this.#timer.clear();
  }
}
