// Draws one line of Markdown prose: a paragraph, a heading or a list item. A long line finishes row by row as it grows.

import { MAX_INLINE_LENGTH } from '@belay/client';
import { dim, type Row, type Style, spaces, span, styled, widthOf } from '../rows/row.ts';
import { prefixRows, wrapWords } from '../rows/wrap.ts';
import { inline, lastGap, stableLength } from './inline.ts';

const HEADING = /^(#{1,6}) +/;
export const ITEM = /^( *)([-*+]|\d{1,9}[.)]) +(?:\[([ xX])\] +)?/;
/** Markup that is still open after this many characters is taken to be plain text. */
const MAX_OPEN_MARKUP = 1000;
const MAX_QUOTE_DEPTH = 4;

/** Splits off a block quote's `>` marks, and returns them as the bars to draw in the margin. */
export function unquote(line: string): { edge: Row; text: string } {
  const marks = /^(?: {0,3}> ?)+/.exec(line)?.[0] ?? '';
  const depth = Math.min(MAX_QUOTE_DEPTH, marks.split('>').length - 1);
  return { edge: depth > 0 ? [dim('│ '.repeat(depth))] : [], text: line.slice(marks.length) };
}

export class ProseLine {
  readonly #under: Row;
  readonly #styles: Style[] = [];
  #lead: Row;
  /** The last row so far, which later words may still join. */
  #carried: Row = [];
  #consumed: number;

  /** `line` must extend past its leading marks. Each later call takes the same line, which may have grown. */
  constructor(line: string, width: number) {
    const { edge, text } = unquote(line);
    const heading = HEADING.exec(text);
    const item = ITEM.exec(text);
    const indent = text.length - text.trimStart().length;
    const lead = [spaces(Math.min(indent, Math.floor(width / 3)))];
    if (item?.[2]) lead.push(/\d/.test(item[2]) ? span(`${item[2]} `) : dim('• '));
    if (item?.[3]) lead.push(item[3] === ' ' ? dim('[ ] ') : span('[✓] ', 'green'));
    if (heading) this.#styles = heading[1] === '#' ? ['bold', 'underline'] : ['bold'];
    this.#lead = [...edge, ...lead];
    this.#under = [...edge, spaces(widthOf(lead))];
    this.#consumed = line.length - text.length + ((heading ?? item)?.[0].length ?? indent);
  }

  /** Returns the new rows that no later text can change. */
  advance(line: string, width: number): Row[] {
    const finished: Row[] = [];
    for (;;) {
      const source = line.slice(this.#consumed, this.#consumed + MAX_INLINE_LENGTH);
      let length = stableLength(source);
      if (source.length - length > MAX_OPEN_MARKUP) length = lastGap(source) || withoutHalfCharacter(source);
      if (length === 0) return finished;
      const rows = this.#wrap(source.slice(0, length), width);
      this.#consumed += length;
      this.#carried = rows.pop() ?? [];
      finished.push(...prefixRows(rows, this.#lead, this.#under));
      if (rows.length > 0) this.#lead = this.#under;
      if (source.length < MAX_INLINE_LENGTH) return finished;
    }
  }

  /** Returns the remaining rows, which may still change. */
  rest(line: string, width: number): Row[] {
    return prefixRows(this.#wrap(line.slice(this.#consumed), width), this.#lead, this.#under);
  }

  finish(line: string, width: number): Row[] {
    const rows = line.length - this.#consumed > MAX_INLINE_LENGTH ? this.advance(line, width) : [];
    return rows.concat(this.rest(line, width));
  }

  #wrap(source: string, width: number): Row[] {
    return wrapWords([...this.#carried, ...styled(inline(source), ...this.#styles)], width - widthOf(this.#under));
  }
}

function withoutHalfCharacter(text: string): number {
  return /[\ud800-\udbff]$/.test(text) ? text.length - 1 : text.length;
}
