// Decodes a terminal's reads into keys and pastes, however the reads were split. It has no timer: its owner calls
// `pause` when nothing has arrived for `waitMs`.
// biome-ignore-all lint/suspicious/noControlCharactersInRegex: they are what it reads.

import { ESC, isEscapeThenKey, isReport, PASTE_END, PASTE_START, sequenceAt } from './escape-sequences.ts';
import { type Input, KeyBurst } from './key-burst.ts';
import { TypingHistory } from './typing-history.ts';

/** Reads that are closer together than this belong to one burst, or to one key. */
const GAP_MS = 50;
/** After this much more silence, the user has stopped typing and has had time to see the draft. */
const REST_MS = 1_000;
/** If a paste's end marker has not arrived after this long, the text so far is inserted. */
const STALLED_PASTE_MS = 1_000;
/** Escape sequences that may still be completed after a pause. Nobody types the rest of one in a single read. */
const CUT_SEQUENCE = /^\x1b(?:\[\d[\d;:]*[~u]|\[[\d;]*[A-DFHIO]$|O[A-DFH]$)/;
/** No key sends only this prefix, so the rest of the sequence is sure to come. */
const CUT_FOR_CERTAIN = /^\x1b\[[0-?]+$/;
/** The end of a stalled paste that may be half of a CRLF, of an encoded key or of the end marker. */
const OPEN_END = /\r?(?:\x1b(?:\[[\d;]*)?)?$/;
/** Some terminals report their focus as soon as they are asked to, which can be in the same read. */
const TYPED_AHEAD_LINE = /^[^\x00-\x08\x0a-\x1f\x7f]+\n(?=(?:\x1b\[[IO])?$)/;

interface Paste {
  readonly parts: string[];
  /** The paste's last characters, which are searched again with the next read in case the end marker was split. */
  tail: string;
  stalled: boolean;
}

export class InputDecoder {
  readonly #history = new TypingHistory();
  readonly #burst = new KeyBurst(this.#history);
  #paste: Paste | undefined;
  /** The start of a sequence, at the end of the last read. */
  #unfinished = '';
  #paused = true;
  #rested = false;
  /** A read before the first pause contains what was typed while the terminal was still in line mode. */
  #first = true;

  /** Undefined when there is nothing more to wait for. */
  get waitMs(): number | undefined {
    if (this.#paused && !this.#first) return this.#rested ? undefined : REST_MS;
    return this.#paste ? STALLED_PASTE_MS : GAP_MS;
  }

  read(chunk: string): Input[] {
    // Line mode has turned Enter into a line feed, which at any other time means Ctrl-J.
    const line = this.#first ? TYPED_AHEAD_LINE.exec(chunk)?.[0] : undefined;
    this.#first = false;
    const inputs: Input[] = line ? [{ data: line, kind: 'line' }] : [];
    let rest = this.#resume(chunk.slice(line?.length), inputs);
    this.#paused = this.#rested = false;
    while (rest) rest = this.#paste ? this.#readPaste(this.#paste, rest, inputs) : this.#readKeys(rest, inputs);
    return [...inputs, ...this.#burst.endRead()];
  }

  /** Returns the input that was held back to see what would follow it. */
  pause(): Input[] {
    this.#first = false;
    if (this.#paused) {
      this.#rested = true;
      this.#history.rested();
      return [];
    }
    this.#paused = true;
    if (this.#paste) return stall(this.#paste);
    const inputs = this.#burst.end();
    this.#history.paused();
    const unfinished = this.#unfinished;
    // This is either Esc, or Alt with one of the characters that start a sequence.
    return unfinished !== '' && unfinished.length <= 2 ? [...inputs, { data: unfinished }] : inputs;
  }

  /** Call when reading ends. Returns all held input as text, so that it is kept but no key in it acts. */
  drain(): string {
    const paste = this.#paste;
    return paste ? paste.parts.join('') + paste.tail : this.#burst.held;
  }

  /** Joins a read to the paste or sequence that the previous read left unfinished, if it continues that. */
  #resume(chunk: string, inputs: Input[]): string {
    const paste = this.#paste;
    // A paste would continue in bulk. A single key must come from the user, so the end marker was lost.
    if (paste && this.#paused && !paste.tail.includes(ESC) && chunk !== PASTE_END && sequenceAt(chunk, 0) === chunk) {
      if (paste.tail) inputs.push(pasted(paste.tail));
      this.#paste = undefined;
    }
    const unfinished = this.#unfinished;
    const joined = unfinished + chunk;
    this.#unfinished = '';
    if (this.#paused) return CUT_FOR_CERTAIN.test(unfinished) || CUT_SEQUENCE.test(joined) ? joined : chunk;
    if (unfinished !== ESC || /^[[O\r]/.test(chunk)) return joined;
    // This is Esc followed by a letter, because Alt with that letter would have arrived in one read.
    this.#burst.add(ESC);
    return chunk;
  }

  /** Reads keys up to the start of a paste, and returns the text after that. */
  #readKeys(text: string, inputs: Input[]): string {
    for (let offset = 0; offset < text.length; ) {
      const sequence = sequenceAt(text, offset);
      if (sequence === undefined) {
        this.#unfinished = text.slice(offset);
        break;
      }
      const data = isEscapeThenKey(text, offset, sequence) ? ESC : sequence;
      offset += data.length;
      if (data === PASTE_START) {
        inputs.push(...this.#burst.end());
        this.#history.pasted();
        this.#paste = { parts: [], tail: '', stalled: false };
        return text.slice(offset);
      }
      if (isReport(data)) inputs.push(...this.#burst.endRead(), { data });
      else if (data !== PASTE_END) this.#burst.add(data);
    }
    return '';
  }

  /** Reads up to the end of the paste, and returns the text after that. */
  #readPaste(paste: Paste, text: string, inputs: Input[]): string {
    const searched = paste.tail + text;
    const end = searched.indexOf(PASTE_END);
    if (end < 0) {
      paste.parts.push(searched.slice(0, -PASTE_END.length));
      paste.tail = searched.slice(-PASTE_END.length);
      return '';
    }
    const rest = paste.parts.join('') + searched.slice(0, end);
    // An empty paste would be taken as a request for the clipboard's image.
    if (rest || !paste.stalled) inputs.push(pasted(rest));
    this.#paste = undefined;
    return searched.slice(end + PASTE_END.length);
  }
}

const pasted = (text: string): Input => ({ data: PASTE_START + text + PASTE_END });

function stall(paste: Paste): Input[] {
  const text = paste.parts.splice(0).join('') + paste.tail;
  const end = text.search(OPEN_END);
  paste.tail = text.slice(end);
  paste.stalled = true;
  return end > 0 ? [pasted(text.slice(0, end))] : [];
}
