// Remembers what came before a burst of keys: whether the user was typing, and whether the draft holds a line break
// that may have been meant as Enter.

/** A longer burst is certainly a paste, and not typing that a slow connection delivered all at once. */
const MAX_TYPED_LENGTH = 256;
/** A paste often comes straight after a colon. */
const INTRODUCTION = /:\s*$/;
const COMPLETABLE = /^\/|@\S*$/;

/**
 * The state after a short unbracketed paste with a line break, which could really be two typed messages. `latest` means
 * that there was no typing just before or after it, and `unseen` that there was. `seen` means that the user has since
 * paused long enough to see the draft.
 */
type Ambiguity = 'latest' | 'unseen' | 'seen';

export class TypingHistory {
  /** What has been typed since the last Enter or paste. */
  #line = '';
  /** Whether the last burst ended in typing, with no long pause since. */
  #typing = false;
  #ambiguity: Ambiguity | undefined;

  /** Whether a few keys that arrive now should count as more of the same typing. */
  get continuing(): boolean {
    return this.#typing && !this.#ambiguity && !INTRODUCTION.test(this.#line);
  }

  /** Whether a command or a path is being typed, so that Tab has something to complete. */
  get completing(): boolean {
    return COMPLETABLE.test(this.#line);
  }

  typed(text: string): void {
    this.#line = (this.#line + text).slice(-MAX_TYPED_LENGTH);
    if (this.#ambiguity === 'latest') this.#ambiguity = 'unseen';
  }

  /** `unbracketed` is the pasted text, if the terminal did not bracket it. */
  pasted(unbracketed = ''): void {
    this.#line = '';
    if (!unbracketed.includes('\r') || unbracketed.length > MAX_TYPED_LENGTH) return;
    this.#ambiguity = this.#typing || this.#ambiguity === 'unseen' ? 'unseen' : 'latest';
  }

  /** Call when a key that neither types nor sends arrives alone. */
  edited(): void {
    if (this.#ambiguity === 'seen') this.#ambiguity = undefined;
  }

  /** Whether a key that sends the draft may act now. If not, it will act when pressed again on its own. */
  trySend(alone: boolean): boolean {
    const sends = !this.#ambiguity || (alone && this.#ambiguity !== 'unseen');
    this.#line = '';
    this.#ambiguity = sends ? undefined : 'latest';
    return sends;
  }

  paused(): void {
    this.#typing = this.#line !== '';
  }

  rested(): void {
    this.#typing = false;
    this.#ambiguity &&= 'seen';
  }
}
