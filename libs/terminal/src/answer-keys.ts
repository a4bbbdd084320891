// Decides whether y, a or n is an answer or the next letter of a message (C8).
import type { Choice, Surface } from '@belay/client';
import { Alarm, type Clock } from '@belay/wire';
import { isInsertion, type Key } from './keys.ts';

/** How long a card must be up, with no typing, before its keys act. */
const QUIET_MS = 1000;
/** An answer waits this long for a second letter, which would make it the start of "no, use…" or of a raw paste. */
const GRACE_MS = 350;
/** With a draft under way a letter is more likely to belong to it. */
const GRACE_IN_DRAFT_MS = 1000;

const CHOICES: Readonly<Record<string, Choice>> = { y: 'allow', a: 'always', n: 'deny' };

export type Arming =
  | { readonly state: 'unarmed' }
  | { readonly state: 'armed' }
  | { readonly state: 'chosen'; readonly choice: Choice; readonly key: Key };

export class AnswerKeys {
  readonly #surface: Surface;
  readonly #alarm: Alarm;
  #question: number | undefined;
  #arming: Arming = { state: 'unarmed' };

  constructor(surface: Surface, clock: Clock, changed: () => void) {
    this.#surface = surface;
    this.#alarm = new Alarm(clock, () => {
      if (this.#arming.state === 'chosen') this.#answer(this.#arming.choice);
      else this.#arming = { state: 'armed' };
      changed();
    });
  }

  get arming(): Arming {
    return this.#arming;
  }

  /** The question whose card is now on screen and can be answered, if any. */
  showing(question: number | undefined): void {
    if (question === this.#question) return;
    this.#question = question;
    this.#disarm();
  }

  /** Returns the keys that were meant for the composer: none, this one, or a held letter and then this one. */
  press(key: Key): Key[] {
    const arming = this.#arming;
    const { question, draft } = this.#surface.view;
    if (arming.state === 'chosen') {
      if (key.name === 'enter') this.#answer(arming.choice);
      else this.#disarm();
      return ['enter', 'escape', 'backspace', 'ctrl+c'].includes(key.name) ? [] : [arming.key, key];
    }
    const choice = !isInsertion(key) && key.text.length === 1 ? CHOICES[key.text] : undefined;
    if (arming.state === 'unarmed' || !choice || (choice === 'always' && !question?.always)) {
      this.#disarm();
      return [key];
    }
    this.#arming = { state: 'chosen', choice, key };
    if (choice !== 'always') this.#alarm.set(draft === '' ? GRACE_MS : GRACE_IN_DRAFT_MS);
    return [];
  }

  #answer(choice: Choice): void {
    const question = this.#question;
    this.#disarm();
    if (question !== undefined) this.#surface.answer(question, choice);
  }

  #disarm(): void {
    this.#arming = { state: 'unarmed' };
    if (this.#question === undefined) this.#alarm.clear();
    else this.#alarm.set(QUIET_MS);
  }
}
