// Names the terminal's input, and lists the keys for the person.
import { inert } from '@belay/client';
import { decodePrintableKey, parseKey } from '@earendil-works/pi-tui/dist/keys.js';
import { dim, type Row, span } from './row.ts';
import { prose } from './wrap.ts';

export interface Key {
  /** Such as `enter`, `ctrl+c` or `paste`. Empty when it has none. */
  readonly name: string;
  /** What it types or pastes, inert and with line feeds for line ends. Empty for any other key. */
  readonly text: string;
  readonly data: string;
}

export const PASTE_START = '\x1b[200~';
export const PASTE_END = '\x1b[201~';

export function readKey(data: string): Key {
  if (data.startsWith(PASTE_START)) {
    return { name: 'paste', text: plainText(data.slice(PASTE_START.length, -PASTE_END.length)), data };
  }
  // pi-tui takes a bare line feed for Enter, but it is the one newline key that every terminal can send.
  if (data === '\n') return { name: 'ctrl+j', text: '', data };
  const text = decodePrintableKey(data) ?? (data.charCodeAt(0) < 32 ? '' : data);
  return { name: parseKey(data) ?? '', text: inert(text), data };
}

export function plainText(text: string): string {
  return inert(text.replace(/\r\n?/g, '\n'));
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
