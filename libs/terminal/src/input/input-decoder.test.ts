// Tests the decoding of keys and pastes, however the reads are split and whenever they pause.
import { expect, test } from 'vitest';
import { InputDecoder } from './input-decoder.ts';
import { isInsertion, readKey } from './keys.ts';

const PAUSE = undefined;
const REST = [PAUSE, PAUSE];
const bracketed = (text) => `\x1b[200~${text}\x1b[201~`;

/** What the composer gets: text as it is, and every key that acts as `<name>`. */
function decode(...reads) {
  const decoder = new InputDecoder();
  return [PAUSE, ...reads, PAUSE]
    .flatMap((read) => (read === PAUSE ? decoder.pause() : decoder.read(read)))
    .map(({ data, kind }) => readKey(data, kind))
    .map((key) => (isInsertion(key) || (key.text && key.name !== 'tab') ? key.text : `<${key.name}>`))
    .join('');
}

const cuts = (text) =>
  [...text].slice(1).map((_, at, { length }) => {
    const characters = [...text];
    return [characters.slice(0, length - at).join(''), characters.slice(length - at).join('')];
  });

test.each(['\x1b[106;5u', '\x1b[27;5;106~', '\x1b[13u', '\x1b[13;1u', '\x1b[109;5u\x1b[106;5u', '\r\n', '\r', '\n'])(
  'a line end that is pasted as %j is one new line, with brackets or without',
  (end) => {
    const text = `one\\${end}\ttwo${end}three${end}`;
    expect(decode(bracketed(text))).toBe('one\\\n\ttwo\nthree\n');
    expect(decode(text)).toBe('one\\\n\ttwo\nthree\n');
  },
);

test('keys and a paste are the same wherever the reads are cut', () => {
  const input = `é🎉\x1b[D\x1b[13;2u\x1bOA${bracketed('a\r\nb\x1b[106;5uc')}\r`;
  const whole = 'é🎉<left><shift+enter><up>a\nb\nc<enter>';
  for (const reads of [[input], [...input], ...cuts(input)]) expect(decode(...reads)).toBe(whole);
});

test('a paste is whole wherever it stalls, and sends nothing', () => {
  for (const [start, rest] of cuts(bracketed('one\r\ntwo\x1b[106;5uthree\r'))) {
    // By itself, the start of a marker is the key Esc or Alt-[.
    expect(decode(start, PAUSE, rest).replace(/^<(escape|alt\+\[)>/, '')).toBe('one\ntwo\nthree\n');
  }
});

test('a paste whose end marker is lost is kept, and the keys work again', () => {
  expect(decode('\x1b[200~one\rtwo', PAUSE, '\x03')).toBe('one\ntwo<ctrl+c>');
});

test('a burst of lines is a paste, in one read, a read a line, or a read a character', () => {
  const text = 'one\rtwo\rthree';
  for (const reads of [[text], ['one\r', 'two\r', 'three'], ['one', '\rtwo\rthree'], [...text]]) {
    expect(decode(...reads, PAUSE, '\r')).toBe('one\ntwo\nthree<enter>');
  }
  expect(decode('\rone\rtwo')).toBe('\none\ntwo');
  expect(decode('/undo\r!rm notes')).toBe('/undo\n!rm notes');
  expect(decode('name\tsize')).toBe('name\tsize');
});

test('typing that a slow connection has run together keeps its Enter and Tab', () => {
  expect(decode('hello\r')).toBe('hello<enter>');
  expect(decode('hello\r\n')).toBe('hello<enter>');
  expect(decode('/st\t\r')).toBe('/st<tab><enter>');
  expect(decode('hello', PAUSE, '\rnext')).toBe('hello<enter>next');
  expect(decode('helo\x7flo\r')).toBe('helo<backspace>lo<enter>');
  expect(decode(`${'🎉x'.repeat(500)}\r`)).toBe(`${'🎉x'.repeat(500)}<enter>`);
});

/** Reads with a short pause after each. */
const laggy = (...reads) => decode(...reads.flatMap((read) => [read, PAUSE]));

test('a few keys around one Enter continue typing', () => {
  expect(laggy('first messag', 'e\rsec', 'ond\r')).toBe('first message<enter>second<enter>');
  expect(laggy('!echo on', 'e\rth', 'anks\r')).toBe('!echo one<enter>thanks<enter>');
  expect(laggy('on', 'r\x7fe\rt')).toBe('onr<backspace>e<enter>t');
  expect(laggy('see', 'a\rb\rc')).toBe('seea\nb\nc');
  expect(laggy('see: ', 'a\rb')).toBe('see: a\nb');
  expect(decode('see', ...REST, 'a\rb')).toBe('seea\nb');
});

test('lines that may be two messages are not sent before they can have been seen', () => {
  expect(decode('!echo on', ...REST, 'e\rth', ...REST, 'anks\r')).toBe('!echo one\nthanks\n');
  expect(laggy('!ls\rth', 'anks', '\r')).toBe('!ls\nthanks\n');
  expect(laggy('!ls\rth', 'anks\x13')).toBe('!ls\nthanks\n');
  expect(laggy('!l', 's\rthank you very much', '\r')).toBe('!ls\nthank you very much\n');
  expect(laggy('!l', 's\rok\rth', 'en', '\x7f', 'n\rgo', 'od\r')).toBe('!ls\nok\nthen<backspace>n\ngood\n');
});

test('such lines are sent by a second Enter or after a pause, and later messages are not held', () => {
  expect(laggy('a\rb', 'c\r', '\r', 'next\r')).toBe('a\nbc\n<enter>next<enter>');
  expect(decode('a\rb', ...REST, 'c', PAUSE, '\r')).toBe('a\nbc<enter>');
  expect(decode('a\rb', ...REST, '\x15', PAUSE, 'c\r')).toBe('a\nb<ctrl+u>c<enter>');
});

test.each(['no wait', 'do not delete', 'but why', 'OK stop', 'Obviously not', 'Please', 'é', 'n'])(
  'Esc together with %j is Esc and all of the text',
  (text) => {
    expect(decode(`\x1b${text}\r`)).toBe(`<escape>${text}<enter>`);
    expect(decode(`\x1b${text}.\rtwo\rthree`)).toBe(`<escape>${text}.\ntwo\nthree`);
  },
);

test('Alt keys work by themselves and repeated', () => {
  expect(laggy('\x1bd', 'x', '\x1by', '\x1bOP')).toBe('<alt+d>x<alt+y><f1>');
  expect(decode('one\x1bb\x1bbx')).toBe('one<alt+left><alt+left>x');
  expect(decode('a\x1b\x7fb\x1b\rc')).toBe('a<alt+backspace>b<alt+enter>c');
});

test('a control character in a paste does without brackets what it does with them', () => {
  const controls = [...Array(32).keys(), 0x7f].map((code) => String.fromCharCode(code));
  for (const control of [...controls, '\x1b[31m', '\x1b[108;5u']) {
    for (const text of [`!echo first\r${control}second\rthird\r`, `title\r${control}page two`, `a${control}z\rc`]) {
      expect(decode(text), JSON.stringify(text)).toBe(decode(bracketed(text)));
    }
  }
  expect(decode('title\r', '\f', 'page two')).toBe('title\n\npage two');
  expect(decode('bye\r\x04')).toBe('bye<enter><ctrl+d>');
  expect(decode('\x01\x0bnew\f')).toBe('<ctrl+a><ctrl+k>new<ctrl+l>');
});

test('a Tab before text is pasted, unless it has something to complete', () => {
  for (const typed of ['', 'x', 'x:']) expect(laggy(typed, '\tfoo()', '\r')).toBe(`${typed}\tfoo()<enter>`);
  expect(laggy('see @RE', '\tand')).toBe('see @RE<tab>and');
});

test('a letter, and an Enter by itself, wait for nothing', () => {
  const decoder = new InputDecoder();
  expect(decoder.read('a')).toEqual([{ data: 'a' }]);
  expect(decoder.read('\r')).toEqual([{ data: '\r' }]);
});

test('Esc takes no letter with it, and a reply from the terminal types nothing', () => {
  expect(decode('\x1b', 'no')).toBe('<escape>no');
  expect(decode('\x1b', PAUSE, '[x] done')).toBe('<escape>[x] done');
  expect(decode('a\x1b]11;rgb:00', '00/0000/0000\x07b')).toBe('a<>b');
});

test('what follows Ctrl-Z in the same read does not act', () => {
  expect(decode('a\x1afg\r')).toBe('a<ctrl+z>fg\n');
});

test('only a line that was waiting at the start is typed ahead', () => {
  expect(new InputDecoder().read('hello\n\x1b[I')).toEqual([{ data: 'hello\n', kind: 'line' }, { data: '\x1b[I' }]);
  expect(decode('hello\n')).toBe('hello<ctrl+j>');
});

test.each(['\x1b[200~one\rtwo', 'one\rtwo'])('when reading ends in the middle of %j, its text is kept', (read) => {
  const decoder = new InputDecoder();
  expect(decoder.read(read)).toEqual([]);
  expect(decoder.drain()).toBe('one\rtwo');
});
