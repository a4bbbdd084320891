// Splits text into graphemes, and measures them in terminal cells. Unicode's tables take about 10 ms to load, so
// ordinary text does without them.
import { eastAsianWidth } from 'get-east-asian-width';

/** Latin, Greek, Cyrillic, punctuation, arrows, boxes and braille: one cell for each UTF-16 unit. */
const NARROW =
  /^[ -~\u00a0-\u00ac\u00ae-\u02ff\u0370-\u0482\u2010-\u2027\u2030-\u205e\u2190-\u22ff\u2500-\u25fc\u2800-\u28ff]*$/;

let segmenter: Intl.Segmenter | undefined;

export const isNarrow = (text: string): boolean => NARROW.test(text);

export function* graphemesOf(text: string): Generator<string> {
  if (isNarrow(text.replace(/[\n\t]/g, ''))) return yield* text;
  segmenter ??= new Intl.Segmenter();
  for (const { segment } of segmenter.segment(text)) yield segment;
}

export function graphemeWidth(grapheme: string): number {
  if (isNarrow(grapheme)) return grapheme.length;
  if (/^(?:\p{Emoji_Presentation}|\p{Emoji}[\ufe0f\p{Emoji_Modifier}])/u.test(grapheme)) return 2;
  let width = 0;
  // Hangul's vowels and final consonants are drawn in the cells of the consonant before them.
  for (const character of grapheme.replace(/[\p{Mn}\p{Me}\p{Cf}\p{Cc}\p{DI}\u1160-\u11ff]/gu, ''))
    width += eastAsianWidth(character.codePointAt(0) ?? 0);
  return width;
}

export function cellWidth(text: string): number {
  if (isNarrow(text)) return text.length;
  let width = 0;
  for (const grapheme of graphemesOf(text)) width += graphemeWidth(grapheme);
  return width;
}
