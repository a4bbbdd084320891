// Splits text into graphemes, and measures them in terminal cells. Unicode's tables take about 10 ms to load, so
// ordinary text does without them.
import { head } from '@belay/client';
import { eastAsianWidth } from 'get-east-asian-width';

/** Latin, Greek, Cyrillic, punctuation, arrows, boxes and braille: one cell for each UTF-16 unit. */
const NARROW_UNITS =
  ' -~\u00a0-\u00ac\u00ae-\u02ff\u0370-\u0482\u2010-\u2027\u2030-\u205e\u2190-\u22ff\u2500-\u25fc\u2800-\u28ff';
/** Chinese, Japanese and Korean letters and punctuation: two cells for each unit. */
const WIDE_UNITS = '\u3000-\u3029\u3041-\u3096\u30a0-\u30ff\u4e00-\u9fff\uac00-\ud7a3\uff01-\uff60';
const NARROW = new RegExp(`^[${NARROW_UNITS}]*$`);
const WIDE = new RegExp(`^[${WIDE_UNITS}]$`);
const ONE_GRAPHEME_PER_UNIT = new RegExp(`^[\n\t${NARROW_UNITS}${WIDE_UNITS}]*$`);
/** Text is segmented in pieces of this length, since a segmenter's time for each step can grow with its whole input. */
const PIECE_LENGTH = 128;

let segmenter: Intl.Segmenter | undefined;

export const isNarrow = (text: string): boolean => NARROW.test(text);

/** Reads only as far as the caller does. A run of marks that is longer than a piece counts as several graphemes. */
export function* graphemesOf(text: string): Generator<string> {
  for (let start = 0; start < text.length; ) {
    const piece = head(text.slice(start), PIECE_LENGTH);
    const graphemes = splitPiece(piece);
    start += piece.length;
    // The last one may go on in the next piece.
    if (start < text.length && graphemes.length > 1) start -= graphemes.pop()?.length ?? 0;
    yield* graphemes;
  }
}

function splitPiece(piece: string): string[] {
  if (ONE_GRAPHEME_PER_UNIT.test(piece)) return piece.split('');
  segmenter ??= new Intl.Segmenter();
  return Array.from(segmenter.segment(piece), ({ segment }) => segment);
}

export function graphemeWidth(grapheme: string): number {
  if (isNarrow(grapheme)) return grapheme.length;
  if (WIDE.test(grapheme)) return 2;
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
