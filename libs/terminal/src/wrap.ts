// Makes rows fit a width: by words for prose, by cells for code, or by cutting.
import { getGraphemeSegmenter } from '@earendil-works/pi-tui/dist/utils.js';
import { cells, dim, isNarrow, type Row, type Style, slice, spaces, span, textOf, widthOf } from './row.ts';

/** Bounds the search for a row's end in text made of combining marks. */
const MOST_UNITS_PER_CELL = 16;

/** Where a row that begins at `start` is full. It always takes something, so that callers make progress. */
function fill(text: string, start: number, width: number): number {
  const room = Math.max(1, width);
  if (isNarrow(text.slice(start, start + room + 1))) return Math.min(text.length, start + room);
  let end = start;
  let used = 0;
  for (const { segment } of getGraphemeSegmenter().segment(text.slice(start, start + room * MOST_UNITS_PER_CELL))) {
    used += cells(segment);
    if (used > room && end > start) break;
    end += segment.length;
  }
  return end;
}

/** Breaks between words, or between wide characters, and drops the spaces at each break. */
export function wrapWords(row: Row, width: number): Row[] {
  const text = textOf(row);
  const rows: Row[] = [];
  let start = 0;
  for (;;) {
    let end = fill(text, start, width);
    if (end < text.length && text[end] !== ' ' && cells(text.charAt(end)) < 2) {
      const space = text.slice(start, end).lastIndexOf(' ');
      if (space > 0) end = start + space;
    }
    rows.push(slice(row, start, end));
    start = end;
    while (text[start] === ' ') start++;
    if (start >= text.length) return rows;
  }
}

/** Breaks at the edge and keeps every character. */
export function wrapExactly(row: Row, width: number): Row[] {
  const text = textOf(row);
  const rows: Row[] = [];
  let start = 0;
  do {
    const end = fill(text, start, width);
    rows.push(slice(row, start, end));
    start = end;
  } while (start < text.length);
  return rows;
}

/** Cuts a row that is too wide, and marks the cut. */
export function fit(row: Row, width: number): Row {
  const text = textOf(row);
  if (fill(text, 0, width) >= text.length) return row;
  return [...slice(row, 0, fill(text, 0, width - 1)), dim('…')];
}

/** Puts `lead` before the first row and `rest` before the others. */
export function hang(rows: readonly Row[], lead: Row, rest: Row = [spaces(widthOf(lead))]): Row[] {
  return rows.map((row, index) => [...(index === 0 ? lead : rest), ...row]);
}

/** Plain text of any number of lines, wrapped beside `lead`. */
export function prose(text: string, width: number, lead: Row = [], ...styles: Style[]): Row[] {
  const room = width - widthOf(lead);
  const rows = text.split('\n').flatMap((line) => wrapWords([span(line, ...styles)], room));
  return hang(rows, lead);
}
