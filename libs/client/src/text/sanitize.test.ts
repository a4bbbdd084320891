// Checks the characters that `sanitize` drops against Unicode's own tables.
import { expect, test } from 'vitest';
import { sanitize } from './sanitize.ts';

test('S5: exactly the controls, the separators and the marks of direction are dropped', () => {
  const characters = Array.from({ length: 0x110000 }, (_, code) => String.fromCodePoint(code));
  const dropped = characters.filter((character) => sanitize(character) === '');
  expect(dropped).toEqual(characters.filter((each) => /(?![\t\n])[\p{Cc}\p{Zl}\p{Zp}\p{Bidi_Control}]/u.test(each)));
});
