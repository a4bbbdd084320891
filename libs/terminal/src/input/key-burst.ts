// Tells typing from an unbracketed paste, within a burst of keys that arrive with no pause between them. Letters are
// passed on at once. A read that has both text and Enter or Tab is held until the burst ends.
import { parseKey } from '@earendil-works/pi-tui/dist/keys.js';
import { toCharacter, withoutEncodedKeys } from './escape-sequences.ts';
import type { TypingHistory } from './typing-history.ts';

export interface Input {
  /** One key or one bracketed paste, unless `kind` says otherwise. */
  readonly data: string;
  /** `text` is an unbracketed paste. `line` is a line that was typed before belay started to read the terminal. */
  readonly kind?: 'text' | 'line';
}

interface HeldKey {
  readonly data: string;
  /** Undefined for a control character or a key such as an arrow. */
  readonly character: string | undefined;
}

/** More characters than this are inserted together, because each key costs an update of the draft. */
const MAX_SEPARATE_KEYS = 256;
/** The most keys that a user is likely to type while a slow connection delays them. */
const FEW_KEYS = 12;
/** Text that took this many reads is still arriving, so a lone Enter straight after it may be part of a paste. */
const STREAMING_READS = 2;
const STOP_KEYS: readonly unknown[] = ['escape', 'ctrl+c'];

const TEXT = /[^\r\n\t]/;
const TEXT_AFTER_BREAK_OR_TAB = /[\r\n\t][^\r\n\t]/;
/** Ctrl-L and Ctrl-K, which count as line ends inside a paste. */
const PAGE_BREAK = /^[\f\v]$/;
/** An Enter for text that was typed earlier, followed by the start of the next message. */
const ENTER_THEN_TYPING = /^\r[^\r\n\t\f\v]*$/;
const AROUND_ONE_ENTER = /^[^\r\n\t\f\v]*\r[^\r\n\t\f\v]*$/;
const TAB_THEN_TYPING = /^\t[^\r\n\t\f\v]*$/;

export class KeyBurst {
  readonly #history: TypingHistory;
  #keys: HeldKey[] = [];
  #hasText = false;
  #hasBreakOrTab = false;
  #reads = 0;

  constructor(history: TypingHistory) {
    this.#history = history;
  }

  get held(): string {
    return textOf(this.#keys);
  }

  add(data: string): void {
    const key = { data, character: toCharacter(data) };
    this.#keys.push(key);
    if (isText(key)) this.#hasText = true;
    else if (key.character) this.#hasBreakOrTab = true;
  }

  /** Call after each read. Returns the input that need not wait for the rest of the burst. */
  endRead(): Input[] {
    if (this.#hasBreakOrTab && (this.#hasText || this.#streaming)) return [];
    const reads = this.#hasBreakOrTab ? 0 : this.#reads + Number(this.#hasText);
    const inputs = this.end();
    this.#reads = reads;
    return inputs;
  }

  /** Call at a pause or a bracketed paste. Returns all the input that was held. */
  end(): Input[] {
    const keys = this.#keys;
    const inputs = this.#isPaste(keys) ? this.#asPaste(keys) : this.#asTyping(keys);
    this.#keys = [];
    this.#hasText = this.#hasBreakOrTab = false;
    this.#reads = 0;
    return inputs;
  }

  #isPaste(keys: readonly HeldKey[]): boolean {
    // Other keys are skipped, so that a control character cannot hide the line that follows it.
    const text = keys
      .map(({ data, character }) => character ?? PAGE_BREAK.exec(withoutEncodedKeys(data))?.[0])
      .join('');
    if (!TEXT_AFTER_BREAK_OR_TAB.test(text)) return false;
    if (this.#streaming) return true;
    if (ENTER_THEN_TYPING.test(text)) return keys.length > FEW_KEYS && !keys.every(({ character }) => character);
    if (keys.length > FEW_KEYS) return true;
    if (TAB_THEN_TYPING.test(text)) return !this.#history.completing;
    return !(AROUND_ONE_ENTER.test(text) && this.#history.continuing);
  }

  /** No key inside a paste acts as a key, but Esc or Ctrl-C just before the paste still stops the turn. */
  #asPaste(keys: readonly HeldKey[]): Input[] {
    const stops = STOP_KEYS.includes(parseKey(keys[0]?.data ?? '')) ? keys.slice(0, 1) : [];
    const text = textOf(keys.slice(stops.length));
    this.#history.pasted(text);
    return [...stops.map(({ data }) => ({ data })), { data: text, kind: 'text' }];
  }

  #asTyping(keys: readonly HeldKey[]): Input[] {
    // The line feed of a CRLF must not be read as Ctrl-J.
    const typed = textOf(keys.slice(-2)) === '\r\n' ? keys.slice(0, -1) : keys;
    const alone = typed.length === 1 && this.#reads === 0;
    const inputs: Input[] = [];
    let start = 0;
    for (const [index, key] of typed.entries()) {
      if (isText(key)) continue;
      inputs.push(...this.#letters(typed.slice(start, index)), this.#press(key, alone));
      start = index + 1;
      // Keys after Ctrl-Z may have been meant for the shell, so they are inserted as text and never act.
      if (parseKey(key.data) === 'ctrl+z' && start < typed.length) {
        return [...inputs, { data: textOf(typed.slice(start)), kind: 'text' }];
      }
    }
    return [...inputs, ...this.#letters(typed.slice(start))];
  }

  #letters(keys: readonly HeldKey[]): Input[] {
    if (keys.length === 0) return [];
    const text = textOf(keys);
    this.#history.typed(text);
    return keys.length > MAX_SEPARATE_KEYS ? [{ data: text, kind: 'text' }] : keys.map(({ data }) => ({ data }));
  }

  #press({ data, character }: HeldKey, alone: boolean): Input {
    if (character === '\r' || parseKey(data) === 'ctrl+s') {
      return this.#history.trySend(alone) ? { data } : { data: '\n', kind: 'text' };
    }
    if (alone) this.#history.edited();
    return { data };
  }

  get #streaming(): boolean {
    return this.#reads >= STREAMING_READS;
  }
}

const isText = ({ character }: HeldKey): boolean => character !== undefined && TEXT.test(character);
const textOf = (keys: readonly HeldKey[]): string => keys.map(({ data, character }) => character ?? data).join('');
