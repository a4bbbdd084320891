// What a guest's window has in place of the composer: one line that says what it is, and the few keys that work.
import type { View } from '@belay/client';
import { dim, type Row, span } from '../rows/row.ts';
import { wrapWords } from '../rows/wrap.ts';

/** The command for each key. The window's own keys for reading, such as Ctrl-O, work too. */
export const GUEST_KEYS: ReadonlyMap<string, string> = new Map([
  ['q', '/quit'],
  ['ctrl+c', '/quit'],
  ['ctrl+d', '/quit'],
  ['o', '/older'],
]);

export function drawGuestLine({ older }: View, width: number): Row[] {
  const keys = [older && 'o shows earlier messages', 'ctrl-o unfolds', 'q closes'].filter(Boolean);
  return wrapWords([span('Watching as a guest', 'bold', 'cyan'), dim(` · ${keys.join(' · ')}`)], width);
}
