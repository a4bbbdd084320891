// Tests that the short cuts in splitting, measuring and slicing give the same results as the long way.
import { eastAsianWidth } from 'get-east-asian-width';
import { expect, test } from 'vitest';
import { sliceRow, span } from './row.ts';
import { cellWidth, graphemesOf } from './width.ts';

const segment = (text) => Array.from(new Intl.Segmenter().segment(text), (each) => each.segment);

test.each(['👩‍👩‍👧', '👍🏽', '🇩🇪🇫🇷🇯🇵', 'e\u0301', 'か\u3099', '가\u11a8', '\r\n', 'स्ते'])(
  '%j is split the same wherever it falls in a long text',
  (sample) => {
    for (let before = 110; before < 130; before++) {
      const text = `${'漢'.repeat(before)}${sample.repeat(30)}end`;
      expect([...graphemesOf(text)]).toEqual(segment(text));
    }
  },
);

test('Chinese, Japanese and Korean letters have the width that Unicode gives them', () => {
  const letters = Array.from({ length: 0xd000 }, (_, at) => String.fromCharCode(0x3000 + at)).filter((each) =>
    /[\p{L}\p{P}]/u.test(each.replace(/\p{DI}/u, '')),
  );
  expect(letters.filter((each) => cellWidth(each) !== eastAsianWidth(each.charCodeAt(0)))).toEqual([]);
});

test('a row is cut within and across its spans', () => {
  const row = [span('abc', 'bold'), span(''), span('de'), span('fgh', 'dim')];
  const edges = [0, 0, 1, 2, 5, 6, 99];
  const ranges = edges.slice(1).map((end, index) => [edges[index], end]);
  expect(sliceRow(row, ranges.toSpliced(4, 1))).toEqual([
    [],
    [span('a', 'bold')],
    [span('b', 'bold')],
    [span('c', 'bold'), span('de')],
    [span('gh', 'dim')],
  ]);
});
