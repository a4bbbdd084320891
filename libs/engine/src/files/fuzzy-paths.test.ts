// Tests how paths are matched and ranked.
import { expect, test } from 'vitest';
import { FuzzyPaths } from './fuzzy-paths.ts';

const paths = new FuzzyPaths([
  'src/view/view-model.ts',
  'src/view.ts',
  'src/review.ts',
  'src/view/cards.ts',
  'docs/cafe\u0301.md',
  'README.md',
  '.gitignore',
  'src/view/',
  'src/',
  'docs/',
]);

test.each([
  ['', ['README.md', 'docs/', 'src/', '.gitignore']],
  ['./src/', ['src/review.ts', 'src/view.ts', 'src/view/', 'src/view/cards.ts']],
  ['view', ['src/view/', 'src/view.ts', 'src/view/view-model.ts', 'src/review.ts']],
  ['vwmdl', ['src/view/view-model.ts']],
  ['view/ca', ['src/view/cards.ts']],
  ['readme', ['README.md']],
  ['café', ['docs/cafe\u0301.md']],
  ['zz', []],
])('"%s" offers the likeliest paths first', (typed, wanted) => {
  expect(paths.best(typed, 4)).toEqual(wanted);
});
