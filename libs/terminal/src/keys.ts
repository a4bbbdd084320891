// Names the terminal's input, and lists the keys for the person.
import { sanitize } from '@belay/client';
import { decodePrintableKey, parseKey } from '@earendil-works/pi-tui/dist/keys.js';
import type { Input } from './burst.ts';
import { dim, type Row, span } from './row.ts';
import { PASTE_END, PASTE_START, withoutEncodedKeys } from './sequences.ts';
import { prose } from './wrap.ts';

export interface Key {
  /** Such as `enter` or `ctrl+c`; `paste`; or `text` or `line`, as an `Input` has them. Empty when it has none. */
  readonly name: string;
  /** What it types or pastes, as `plainText`. Empty for any other key. */
  readonly text: string;
  readonly data: string;
  /** Control characters were left out of `text`. */
  readonly filtered?: boolean;
}

export { PASTE_END, PASTE_START };

/** Every line end that Unicode has, and the vertical tab that word processors copy one as. */
const LINE_END = /\r\n?|[\v\f\u0085\u2028\u2029]/g;
/** Right-to-left keyboards have keys for these marks, so they belong in a message. They are never drawn. */
const ALL_BUT_DIRECTION_MARKS = /[^\u061c\u200e\u200f]+/g;

export function readKey(data: string, kind?: Input['kind']): Key {
  if (kind) return inserting(kind, data, data);
  if (data.startsWith(PASTE_START)) return inserting('paste', data.slice(PASTE_START.length, -PASTE_END.length), data);
  // pi-tui takes a bare line feed for Enter, but it is the one newline key that every terminal can send.
  if (data === '\n') return { name: 'ctrl+j', text: '', data };
  const text = decodePrintableKey(data) ?? (data.charCodeAt(0) < 32 ? '' : data);
  return { name: parseKey(data) ?? '', text: plainText(text), data };
}

/** Text that goes in as a whole, and of which no character acts as a key. */
export const isInsertion = ({ name }: Key): boolean => ['paste', 'text', 'line'].includes(name);

function inserting(name: string, raw: string, data: string): Key {
  const whole = withoutEncodedKeys(raw).replace(LINE_END, '\n');
  const text = plainText(whole);
  return { name, text, data, filtered: text !== whole };
}

/** With line feeds for line ends, and no other controls but tabs. */
export function plainText(text: string): string {
  return text.replace(LINE_END, '\n').replace(ALL_BUT_DIRECTION_MARKS, sanitize);
}

export const KEY_GUIDE = [
  ['enter', 'send'],
  ['ctrl-j', 'new line (or alt-enter, or \\ then enter)'],
  ['ctrl-s', 'send into the running turn'],
  ['esc', 'stop the turn'],
  ['up', 'edit a queued message, or go through history'],
  ['/ tab', 'commands and completion'],
  ['ctrl-g', 'write in $VISUAL or $EDITOR'],
  ['ctrl-v', "attach the clipboard's image"],
  ['ctrl-o', 'unfold tool calls'],
  ['ctrl-l', 'draw the conversation again'],
  ['ctrl-d', 'close this window'],
] as const;

export function drawKeyGuide(width: number): Row[] {
  return KEY_GUIDE.flatMap(([key, effect]) => prose(effect, width, [dim('  '), span(key.padEnd(8))], 'dim'));
}
