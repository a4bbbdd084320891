// Fits rows to a width: by wrapping words for prose, by wrapping at the edge for code, or by truncating.
import { findLineBreaks } from '@belay/client';
import { dim, type Row, type Style, slice, sliceRow, spaces, span, textOf, widthOf } from './row.ts';
import { cellWidth, graphemesOf, graphemeWidth, isNarrow } from './width.ts';

/** Bounds the search for a row's end in text made of combining marks. */
const MAX_UNITS_PER_CELL = 16;

/** Returns the offset at which a row that begins at `start` is full. It always advances, so that callers terminate. */
function findRowEnd(text: string, start: number, width: number): number {
  const room = Math.max(1, width);
  if (isNarrow(text.slice(start, start + room + 1))) return Math.min(text.length, start + room);
  let end = start;
  let used = 0;
  for (const grapheme of graphemesOf(text.slice(start, start + room * MAX_UNITS_PER_CELL))) {
    used += graphemeWidth(grapheme);
    if (used > room && end > start) break;
    end += grapheme.length;
  }
  return end;
}

/** Breaks between words, or between wide characters, and drops the spaces at each break. */
export function wrapWords(row: Row, width: number): Row[] {
  const text = textOf(row);
  const findEnd = (start: number): number => findRowEnd(text, start, width);
  const isWide = (character: string): boolean => cellWidth(character) >= 2;
  return sliceRow(row, findLineBreaks(text, findEnd, isWide));
}

/** Breaks at the edge and keeps every character. */
export function wrapExactly(row: Row, width: number): Row[] {
  const text = textOf(row);
  const ranges: [number, number][] = [];
  let start = 0;
  do {
    const end = findRowEnd(text, start, width);
    ranges.push([start, end]);
    start = end;
  } while (start < text.length);
  return sliceRow(row, ranges);
}

/** Cuts a row that is too wide, and marks the cut. */
export function truncateRow(row: Row, width: number): Row {
  const text = textOf(row);
  if (findRowEnd(text, 0, width) >= text.length) return row;
  return [...slice(row, 0, findRowEnd(text, 0, width - 1)), dim('…')];
}

/** Puts `lead` before the first row and `rest` before the others. */
export function prefixRows(rows: readonly Row[], lead: Row, rest: Row = [spaces(widthOf(lead))]): Row[] {
  return rows.map((row, index) => [...(index === 0 ? lead : rest), ...row]);
}

/** Wraps plain text of any number of lines, with `lead` as a hanging prefix. */
export function wrapProse(text: string, width: number, lead: Row = [], ...styles: Style[]): Row[] {
  const room = width - widthOf(lead);
  const rows = text.split('\n').flatMap((line) => wrapWords([span(line, ...styles)], room));
  return prefixRows(rows, lead);
}
