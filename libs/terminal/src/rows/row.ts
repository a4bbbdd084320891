// Rows of styled text, from which everything is drawn. Styles are kept apart from text, so text cannot inject one (S5).
import { sanitize } from '@belay/client';
import { cellWidth } from './width.ts';

/** SGR codes. Colours come from the terminal's own palette, and yellow is for marks only: it fades on white. */
export const SGR = {
  bold: 1,
  dim: 2,
  italic: 3,
  underline: 4,
  inverse: 7,
  struck: 9,
  red: 31,
  green: 32,
  yellow: 33,
  magenta: 35,
  cyan: 36,
} as const;

export type Style = keyof typeof SGR;

export interface Span {
  readonly text: string;
  readonly styles: readonly Style[];
  readonly link?: URL;
  /** The paths that this span may be part of, likeliest first. The span becomes a link to the first that exists. */
  readonly paths?: readonly string[];
}

export type Row = readonly Span[];

export const BLANK: Row = [];

/** Makes a span from raw text, which it sanitizes and puts on one line. All untrusted text must pass through here. */
export function span(text: string, ...styles: Style[]): Span {
  return { text: sanitize(text).replaceAll('\t', '    ').replaceAll('\n', ' '), styles };
}

export function dim(text: string): Span {
  return span(text, 'dim');
}

export function spaces(count: number): Span {
  return { text: ' '.repeat(Math.max(0, count)), styles: [] };
}

export function styled(row: Row, ...styles: Style[]): Row {
  return styles.length === 0 ? row : row.map((part) => ({ ...part, styles: [...part.styles, ...styles] }));
}

export function textOf(row: Row): string {
  let text = '';
  for (const part of row) text += part.text;
  return text;
}

export function widthOf(row: Row): number {
  return cellWidth(textOf(row));
}

/** The part of a row between each pair of offsets in its text. The ranges must be in order, and must not overlap. */
export function sliceRow(row: Row, ranges: readonly (readonly [start: number, end: number])[]): Row[] {
  let index = 0;
  let offset = 0;
  return ranges.map(([start, end]) => {
    const parts: Span[] = [];
    for (let part = row[index]; part && offset < end; part = row[++index]) {
      const text = part.text.slice(Math.max(0, start - offset), end - offset);
      if (text) parts.push({ ...part, text });
      if (offset + part.text.length > end) break;
      offset += part.text.length;
    }
    return parts;
  });
}

export function slice(row: Row, start: number, end: number): Row {
  return sliceRow(row, [[start, end]])[0] ?? BLANK;
}
