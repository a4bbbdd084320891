// Tells typing from a paste that the terminal did not mark, among keys that arrive with no pause between them.
// Letters go on at once. Enter and Tab wait for the end of the burst, unless they came by themselves.
import { parseKey } from '@earendil-works/pi-tui/dist/keys.js';

export interface Input {
  /** One key or one bracketed paste, unless `kind` says otherwise. */
  readonly data: string;
  /** `text`: a paste without brackets. `line`: text and a line feed, typed before the terminal was being read. */
  readonly kind?: 'text' | 'line';
}

/** More characters than this are inserted together, because each key costs an update of the draft. */
const MOST_KEYS = 256;
/** Text that came in this many reads is still arriving, so a lone Enter right behind it may be part of it. */
const STREAMING_READS = 2;

const BREAK_OR_TAB = /[\r\n\t]/;
const TEXT = /[^\r\n\t]/;
const TEXT_AFTER_BREAK_OR_TAB = /[\r\n\t][^\r\n\t]/;
/** Enter or Tab for what was typed earlier, and then the start of what is typed next. */
const KEY_THEN_TYPING = /^[\r\t][^\r\n\t]*$/;

export class Burst {
  #keys: string[] = [];
  #text = '';
  #reads = 0;
  #isPaste = false;

  get held(): string {
    return this.#text;
  }

  /** A key that stands for `character`. */
  add(data: string, character: string): void {
    this.#keys.push(data);
    this.#text += character;
  }

  /** Any other key, after `endText`. */
  key(data: string): Input[] {
    // What follows may have been meant for the shell, so it must not act when the window is back.
    if (parseKey(data) === 'ctrl+z') this.#isPaste = true;
    this.#reads = 0;
    return [{ data }];
  }

  /** Returns what need not wait for more. */
  endRead(): Input[] {
    if (this.#isPaste || this.#text === '') return [];
    if (BREAK_OR_TAB.test(this.#text)) return TEXT.test(this.#text) || this.#streaming ? [] : this.endText();
    const reads = this.#reads;
    const inputs = this.endText();
    this.#reads = reads + 1;
    return inputs;
  }

  /** Returns all that is held, because another key or a pause has come. */
  endText(): Input[] {
    const [keys, text] = [this.#keys, this.#text];
    this.#isPaste ||= TEXT_AFTER_BREAK_OR_TAB.test(text) && (this.#streaming || !KEY_THEN_TYPING.test(text));
    this.#keys = [];
    this.#text = '';
    this.#reads = 0;
    if (text === '') return [];
    if (this.#isPaste) return [{ data: text, kind: 'text' }];
    // The line feed of a CRLF is no Ctrl-J.
    const typed = text.endsWith('\r\n') ? keys.slice(0, -1) : keys;
    if (typed.length <= MOST_KEYS) return typed.map((data) => ({ data }));
    const characters = [...text].slice(0, typed.length);
    const end = characters.findLastIndex((character) => TEXT.test(character)) + 1;
    return [{ data: characters.slice(0, end).join(''), kind: 'text' }, ...typed.slice(end).map((data) => ({ data }))];
  }

  get #streaming(): boolean {
    return this.#reads >= STREAMING_READS;
  }
}
