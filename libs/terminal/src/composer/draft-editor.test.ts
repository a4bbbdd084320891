// Tests the editor's keys and its layout.
import { expect, test } from 'vitest';
import { textOf } from '../rows/row.ts';
import { cellWidth } from '../rows/width.ts';
import { DraftEditor } from './draft-editor.ts';

/** `|` marks the cursor. A key that starts with `'` is typed. */
function edit(start, keys, width = 80) {
  const editor = new DraftEditor({ rows: 10 });
  for (const message of ['first', 'second']) editor.remember(message);
  const [before, after] = start.split('|');
  editor.merge(before + after);
  for (const _ of new Intl.Segmenter().segment(after)) editor.press('left');
  editor.draw(width);
  for (const key of keys.split(' ').filter(Boolean)) {
    if (key.startsWith("'")) for (const character of key.slice(1).replaceAll('_', ' ')) editor.type(character);
    else editor.press(key);
  }
  return editor;
}

test.each([
  ['one two|', 'alt+left', 'one |two'],
  ['|src/a.ts b', 'alt+right alt+right', 'src/|a.ts b'],
  ['你好世界|', 'ctrl+w', '你好|'],
  ['a\n  |b', 'alt+left', 'a\n|  b'],
  ['a\n|b', 'ctrl+w', 'a|b'],
  ['a\nb|c\nd', 'ctrl+e', 'a\nbc|\nd'],
  ['a\nb|c\nd', 'ctrl+k ctrl+k', 'a\nb|d'],
  ['a\nb|c', 'ctrl+u ctrl+u', 'a|c'],
  ['one two three|', 'ctrl+w ctrl+w ctrl+a ctrl+y', 'two three|one '],
  ['one two|', 'ctrl+w left ctrl+w ctrl+y alt+y', 'two| '],
  ['|', "'one_two ctrl+-", 'one|'],
  ['a👨‍👩‍👧|', 'backspace', 'a|'],
  ['e|', "'\u0301 left", '|e\u0301'],
  ['|a', 'backspace left delete delete', '|'],
  ['|abcabc', "ctrl+] 'c ctrl+] 'c ctrl+alt+] 'b", 'abca|bc'],
  ['long line|\nx\nlong line', 'down down', 'long line\nx\nlong line|'],
  ['日本|語\nabcdef', 'down', '日本語\nabcd|ef'],
  ['dra|ft', 'up', '|draft'],
  ['dra|ft', 'up up up up', '|first'],
  ['dra|ft', 'up up up down down', '|draft'],
])('%j with the keys %s becomes %j', (start, keys, expected) => {
  const { beforeCursor, text } = edit(start, keys);
  expect(`${beforeCursor}|${text.slice(beforeCursor.length)}`).toBe(expected);
});

test('a draft wraps between words, and scrolls to keep the cursor in view', () => {
  const draw = (keys) => {
    const { rows, cursor } = edit('aaa bbb ccc\tdd\n\n日本語日本\n1\n2|', keys, 9).draw(9);
    return [rows.map(textOf), cursor];
  };
  expect(draw('')).toEqual([['↑ 2 more', '', '日本語日', '本', '1', '2'], { row: 5, column: 1 }]);
  expect(draw('pageUp up')).toEqual([['aaa bbb', 'ccc→dd', '', '日本語日', '本', '↓ 2 more'], { row: 0, column: 1 }]);
});

test('spaces that pass the edge go on to the next row', () => {
  const { rows, cursor } = edit('aaaaaaa    b|', '').draw(9);
  expect([rows.map(textOf), cursor]).toEqual([['aaaaaaa', '   b'], { row: 1, column: 4 }]);
});

test.each([
  ['e\u0301', 1],
  ['日本', 4],
  ['ｶﾞ', 2],
  ['\u1112\u1161\u11ab', 2],
  ['👨‍👩‍👧', 2],
  ['🇳🇱', 2],
  ['❤️', 2],
  ['❤', 1],
  ['1️⃣', 2],
  ['☝🏽', 2],
  ['किं', 2],
  ['น้ำ', 2],
  ['a\u200bb', 2],
])('%j is %i cells wide', (text, width) => {
  expect(cellWidth(text)).toBe(width);
});
