// Bounds what a running tool adds to the transcript: all of its first output, and then a glimpse each second.
import { head, tail } from '@belay/conversation';
import { Alarm, type Clock } from '@belay/wire';

const FULL_LENGTH = 16 * 1024;
const GLIMPSE_LENGTH = 400;
const GLIMPSE_MS = 1_000;

export class OutputSampler {
  readonly #show: (text: string) => void;
  readonly #glimpse: Alarm;
  #room = FULL_LENGTH;
  #unshown = '';
  #skipped = false;

  constructor(clock: Clock, show: (text: string) => void) {
    this.#show = show;
    this.#glimpse = new Alarm(clock, () => {
      const lines = this.#unshown.slice(this.#unshown.slice(0, -1).indexOf('\n') + 1);
      show(this.#skipped ? `\n…\n${lines}` : this.#unshown);
      this.#unshown = '';
      this.#skipped = false;
    });
  }

  add(output: string): void {
    const shown = head(output, this.#room);
    if (shown) this.#show(shown);
    this.#room = shown.length < output.length ? 0 : this.#room - shown.length;
    if (shown.length === output.length) return;
    const unshown = this.#unshown + output.slice(shown.length);
    this.#skipped ||= unshown.length > GLIMPSE_LENGTH;
    this.#unshown = tail(unshown, GLIMPSE_LENGTH);
    this.#glimpse.ensure(GLIMPSE_MS);
  }

  close(): void {
    this.#glimpse.clear();
  }
}
