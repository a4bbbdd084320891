// The syntax of a terminal's input: where one key ends and the next begins, and which keys stand for text.
// biome-ignore-all lint/suspicious/noControlCharactersInRegex: they are what it reads.
import { decodePrintableKey } from '@earendil-works/pi-tui/dist/keys.js';

export const ESC = '\x1b';
export const PASTE_START = '\x1b[200~';
export const PASTE_END = '\x1b[201~';

/** The start of a terminal's reply to a query, which an earlier program may have left unread. */
const REPLY = String.raw`\x1b(?:\]\d|P[\d>!])[^\x00-\x1f]*`;
const WHOLE = [
  String.raw`${REPLY}(?:\x07|\x1b\\)`,
  // The Linux console's function keys, and then rxvt's shifted ones, before the general form.
  String.raw`\x1b\[(?:\[[A-E]|\d+\$|[0-?]*[ -/]*[@-~])`,
  String.raw`\x1bO[ -~]`,
  // Alt and a key.
  String.raw`\x1b[^\x1b]`,
  '.',
];
const NEXT = new RegExp(WHOLE.join('|'), 'suy');
const UNFINISHED = new RegExp(String.raw`(?:\x1b(?:\[[0-?]*|[O\]P])?|${REPLY}\x1b?)$`, 'y');
/** A key as the kitty protocol and tmux's `csi-u` format send it, or as xterm's modifyOtherKeys does. */
const ENCODED_KEY = /\x1b\[(?:(\d+)(?:;(\d+))?u|27;(\d+);(\d+)~)/g;
const REPORT = new RegExp(String.raw`^(?:${REPLY}|\x1b\[(?:[IO]$|\?))`);
/** Alt with Enter, Backspace or Ctrl-], every CSI sequence, and the cursor keys in their other form. */
const ALWAYS_ONE_KEY = /^\x1b(?:[\r\n\x08\x7f\x1d[]|O[A-DFH])/;
/** The editor's Alt keys, and the function, keypad and rxvt keys, all of which Esc and a word can start like. */
const ONE_KEY_UNLESS_TEXT_FOLLOWS = /^\x1b(?:[bdfyBF]|O[EMP-Sa-d])$/;
const NO_MODIFIER = '1';
const CTRL = '5';

/** Returns the key or sequence that starts at `offset`, or undefined if the input may end in the middle of it. */
export function sequenceAt(input: string, offset: number): string | undefined {
  UNFINISHED.lastIndex = NEXT.lastIndex = offset;
  return UNFINISHED.test(input) ? undefined : NEXT.exec(input)?.[0];
}

/** Whether the terminal itself sent the sequence, as a focus report or a reply to a query. */
export const isReport = (sequence: string): boolean => REPORT.test(sequence);

/** Whether the `sequence` at `offset` is Esc and what was typed next, which Alt and that key would also send. */
export function isEscapeThenKey(input: string, offset: number, sequence: string): boolean {
  if (!sequence.startsWith(ESC) || ALWAYS_ONE_KEY.test(sequence) || isReport(sequence)) return false;
  if (!ONE_KEY_UNLESS_TEXT_FOLLOWS.test(sequence)) return true;
  const afterAltKey = ONE_KEY_UNLESS_TEXT_FOLLOWS.test(input.slice(Math.max(0, offset - 2), offset));
  return !afterAltKey && /[^\x00-\x1f\x7f]/.test(input.charAt(offset + sequence.length));
}

/** With extended keys on, some versions of tmux encode pasted control characters as if they had been typed. */
export function withoutEncodedKeys(text: string): string {
  return text.replace(ENCODED_KEY, (sequence, ...[code, modifier, otherModifier, otherCode]: string[]) => {
    const key = Number(code ?? otherCode);
    const held = modifier ?? otherModifier ?? NO_MODIFIER;
    if (held === CTRL && key >= 0x40 && key < 0x7f) return String.fromCharCode(key & 0x1f);
    if (held === NO_MODIFIER && key < 0x20) return String.fromCharCode(key);
    return decodePrintableKey(sequence) ?? sequence;
  });
}

/** The character that a key would be in a paste, line ends and tabs included. Undefined for any other key. */
export function toCharacter(sequence: string): string | undefined {
  const character = withoutEncodedKeys(sequence);
  return /^[^\x00-\x08\x0b\x0c\x0e-\x1f\x7f]$/u.test(character) ? character : undefined;
}
