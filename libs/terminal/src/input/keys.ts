// Turns decoded input into named keys, and holds the key guide that users see.
import { sanitize } from '@belay/client';
import { decodePrintableKey, parseKey } from '@earendil-works/pi-tui/dist/keys.js';
import { dim, type Row, span } from '../rows/row.ts';
import { wrapProse } from '../rows/wrap.ts';
import { PASTE_END, PASTE_START, withoutEncodedKeys } from './escape-sequences.ts';
import type { Input } from './key-burst.ts';

export interface Key {
  /** A name such as `enter` or `ctrl+c`, or `paste`, or the `kind` of an `Input`. Empty for a key with no name. */
  readonly name: string;
  /** The text that the key types or pastes, cleaned by `plainText`. Empty for other keys. */
  readonly text: string;
  /** Whether control characters were removed from `text`. */
  readonly filtered?: boolean;
}

export const NEWLINE_KEYS: readonly string[] = ['ctrl+j', 'alt+enter', 'shift+enter', 'ctrl+enter'];

/** Every Unicode line end, including the vertical tab that word processors use for a line break. */
const LINE_END = /\r\n?|[\v\f\u0085\u2028\u2029]/g;
/** Right-to-left keyboards have keys for these marks, so they belong in a message. They are never drawn. */
const ALL_BUT_DIRECTION_MARKS = /[^\u061c\u200e\u200f]+/g;

export function readKey(data: string, kind?: Input['kind']): Key {
  if (kind) return inserting(kind, data);
  if (data.startsWith(PASTE_START)) return inserting('paste', data.slice(PASTE_START.length, -PASTE_END.length));
  // pi-tui reads a bare line feed as Enter, but Ctrl-J is the only newline key that every terminal can send.
  if (data === '\n') return { name: 'ctrl+j', text: '' };
  const text = decodePrintableKey(data) ?? (data.charCodeAt(0) < 32 ? '' : data);
  return { name: parseKey(data) ?? '', text: plainText(text) };
}

/** Whether the key is a block of text to insert, in which no character acts as a key. */
export const isInsertion = ({ name }: Key): boolean => ['paste', 'text', 'line'].includes(name);

function inserting(name: string, raw: string): Key {
  const whole = withoutEncodedKeys(raw).replace(LINE_END, '\n');
  const text = plainText(whole);
  return { name, text, filtered: text !== whole };
}

/** Converts line ends to line feeds, and drops all other control characters except tabs. */
export function plainText(text: string): string {
  return text.replace(LINE_END, '\n').replace(ALL_BUT_DIRECTION_MARKS, sanitize);
}

export const KEY_GUIDE = [
  ['enter', 'send'],
  ['ctrl-j', 'new line (or alt-enter, or \\ then enter)'],
  ['ctrl-s', 'send into the running turn'],
  ['esc', 'stop the turn'],
  ['esc esc', 'rewind to an earlier message'],
  ['up', 'edit a queued message, or go through history'],
  ['/ tab', 'commands and completion'],
  ['shift-tab', 'change the mode'],
  ['ctrl-g', 'write in $VISUAL or $EDITOR'],
  ['ctrl-v', "attach the clipboard's image"],
  ['ctrl-t', 'the board of all conversations'],
  ['ctrl-r', "review the last turn's changes"],
  ['ctrl-o', 'unfold tool calls and thoughts'],
  ['ctrl-p', "open a remote job's port here, or else as up"],
  ['ctrl-l', 'draw the conversation again'],
  ['ctrl-d', 'close this window'],
] as const;

export function drawKeyGuide(width: number): Row[] {
  return KEY_GUIDE.flatMap(([key, effect]) => wrapProse(effect, width, [dim('  '), span(key.padEnd(10))], 'dim'));
}
