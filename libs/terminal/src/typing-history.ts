// What came before a burst of keys: whether the person was typing, and whether the draft holds a line break that may
// have been meant as Enter.

/** A longer paste is not typing that a slow link has run together. */
const MOST_TYPED = 256;
/** A paste often comes straight after a colon. */
const INTRODUCTION = /:\s*$/;
const COMPLETABLE = /^\/|@\S*$/;

/**
 * Of a short paste without brackets, which could be two messages run together. `latest`: no typing has come just
 * before it, or since. `unseen`: some has. `seen`: the keys have rested since.
 */
type Doubt = 'latest' | 'unseen' | 'seen';

export class TypingHistory {
  /** What has been typed since the last Enter or paste. */
  #line = '';
  /** The last burst ended in typing, and the keys have not rested since. */
  #typing = false;
  #doubt: Doubt | undefined;

  /** A few keys that come now are more of the same typing. */
  get continuing(): boolean {
    return this.#typing && !this.#doubt && !INTRODUCTION.test(this.#line);
  }

  /** A command or a path is being typed, so Tab has something to complete. */
  get completing(): boolean {
    return COMPLETABLE.test(this.#line);
  }

  typed(text: string): void {
    this.#line = (this.#line + text).slice(-MOST_TYPED);
    if (this.#doubt === 'latest') this.#doubt = 'unseen';
  }

  /** `unbracketed` is the text, if the terminal did not mark it. */
  pasted(unbracketed = ''): void {
    this.#line = '';
    if (!unbracketed.includes('\r') || unbracketed.length > MOST_TYPED) return;
    this.#doubt = this.#typing || this.#doubt === 'unseen' ? 'unseen' : 'latest';
  }

  /** A key that neither types nor sends has come by itself. */
  edited(): void {
    if (this.#doubt === 'seen') this.#doubt = undefined;
  }

  /** Whether a key that sends may act. If not, the same key pressed again by itself will. */
  trySend(alone: boolean): boolean {
    const sends = !this.#doubt || (alone && this.#doubt !== 'unseen');
    this.#line = '';
    this.#doubt = sends ? undefined : 'latest';
    return sends;
  }

  paused(): void {
    this.#typing = this.#line !== '';
  }

  rested(): void {
    this.#typing = false;
    this.#doubt &&= 'seen';
  }
}
