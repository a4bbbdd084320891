// Fuzzes the output of programs. No control code is left in it, and how it was cut into pieces makes no difference.
import assert from 'node:assert/strict';
import { ControlCodes, Screen } from '@belay/agent/parsers';
import type { Attempt, Target } from '../target.ts';

const OUTPUT = '\x1b]0;title\x07\x1b[32mone\x1b[0m\r\n 10%\r100%\ntwo\nthree\n\x1b[2A\x1b[2Kfour\x1b[2B\rend\n';
const PIECES = [
  ...[
    '\x1b',
    '\x1b[',
    '\x1b]',
    '\x1bP',
    '\x1b\\',
    '\x1b7',
    '\x1b8',
    '\x1bM',
    '\x1bc',
    '\x07',
    '\x9b',
    '\b',
    '\r',
    '\n',
  ],
  ...[...'ABCDEFGHJKPX@su'].flatMap((final) => [`\x1b[${final}`, `\x1b[2${final}`, `\x1b[99999999999;300${final}`]),
  ...[';', '?', '1', ' ', '\t', 'text', '\u{1f600}'],
];
/** Past this, a long row or an unfinished code is cut where a piece ends. */
const EXACT_LENGTH = 256;

function play(pieces: readonly string[]): string {
  let settled = '';
  const screen = new Screen({ settled: (text) => (settled += text), live: requirePlain, replaced: requirePlain });
  const codes = new ControlCodes(screen);
  for (const piece of pieces) codes.write(piece);
  screen.flush();
  return settled;
}

function requirePlain(text: string): void {
  assert.doesNotMatch(text, /[^\P{Cc}\t\n\r]/u);
}

export const target: Target = (): Attempt => {
  const usual = play([OUTPUT]);
  return (mangler): string => {
    const output = mangler.text(OUTPUT, PIECES);
    const [whole, streamed] = [play([output]), play(mangler.split(output))];
    requirePlain(whole + streamed);
    if (output.length <= EXACT_LENGTH && whole.length <= EXACT_LENGTH) assert.equal(streamed, whole);
    return whole === usual ? 'unchanged' : 'changed';
  };
};
