// Paces streamed text: the first token goes at once, and then about twenty updates a second.
import { head, type NewEntry, type StreamedKind } from '@belay/conversation';
import { Alarm, type Clock } from '@belay/wire';
import { streamOf, type Transcript } from '../conversation/transcript.ts';

const INTERVAL_MS = 50;
/** One huge chunk from a model must not make one huge page. */
const PIECE_LENGTH = 8 * 1024;
const ENDS_IN_HALF_A_PAIR = /[\ud800-\udbff]$/;

type Streamed = NewEntry<StreamedKind>;

export class Batcher {
  readonly #transcript: Transcript;
  readonly #pause: Alarm;
  #waiting: Streamed[] = [];

  /** `guarded` runs a write that no caller is waiting on, and deals with its failure. */
  constructor(transcript: Transcript, clock: Clock, guarded: (write: () => void) => void) {
    this.#transcript = transcript;
    this.#pause = new Alarm(clock, () => guarded(() => this.#tick()));
  }

  add(entry: Streamed): void {
    const last = this.#waiting.at(-1);
    if (last && streamOf(last) === streamOf(entry)) last.text += entry.text;
    else this.#waiting.push({ ...entry });
    if (!this.#pause.pending) this.#tick();
  }

  /** Cuts the pause short. */
  hurry(): void {
    if (this.#pause.pending) this.#pause.set(0);
  }

  /** Writes all that waits, ahead of an entry that must follow it. */
  flush(): void {
    this.#pause.clear();
    this.#write(this.#waiting.splice(0));
  }

  discard(): void {
    this.#pause.clear();
    this.#waiting = [];
  }

  #tick(): void {
    const ready = this.#waiting.splice(0);
    const last = ready.at(-1);
    if (!last) return;
    // Yjs would give replicas two replacement characters for a pair split over two inserts.
    if (ENDS_IN_HALF_A_PAIR.test(last.text.slice(-1))) {
      this.#waiting.push({ ...last, text: last.text.slice(-1) });
      last.text = last.text.slice(0, -1);
    }
    if (this.#write(ready)) this.#pause.set(INTERVAL_MS);
  }

  #write(entries: readonly Streamed[]): boolean {
    for (const entry of entries) {
      for (let rest = entry.text; rest; ) {
        const text = head(rest, PIECE_LENGTH);
        this.#transcript.stream({ ...entry, text });
        rest = rest.slice(text.length);
      }
    }
    return entries.some((entry) => entry.text);
  }
}
