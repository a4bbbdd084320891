// Draws a Markdown table. It is redrawn while new rows can widen its columns. A long table then fixes them and streams.
import { MAX_INLINE_LENGTH } from '@belay/client';
import { BLANK, dim, type Row, type Span, spaces, span, styled, widthOf } from '../rows/row.ts';
import { prefixRows, wrapWords } from '../rows/wrap.ts';
import { inline } from './inline.ts';

const MAX_LIVE_ROWS = 20;
/** Rows with more characters than this in all are not redrawn either. */
const MAX_LIVE_LENGTH = 20_000;
const GAP = 2;
/** With columns narrower than this, each row is listed as "heading: value" lines instead. */
const MIN_COLUMN_WIDTH = 10;

function split(line: string): string[] {
  const inner = line.trim().replace(/^\||(?<!\\)\|$/g, '');
  return inner.split(/(?<!\\)\|/).map((cell) => cell.trim().replaceAll('\\|', '|'));
}

export class Table {
  readonly #edge: Row;
  readonly #head: readonly Row[];
  readonly #rules: readonly string[];
  #body: (readonly Row[])[] = [];
  /** Each column's widest cell among the rows that were seen before the first was written. */
  readonly #widest: number[];
  #liveLength = 0;
  #begun = false;

  /** Returns the table that these two lines begin, if any. */
  static from(head: string, rule: string, edge: Row): Table | undefined {
    // Every row may repeat the headings, so a table with huge ones is drawn as prose.
    if (head.length > MAX_INLINE_LENGTH) return undefined;
    const rules = split(rule);
    const headings = split(head);
    const valid =
      rule.includes('|') && rules.length === headings.length && rules.every((cell) => /^:?-+:?$/.test(cell));
    return valid ? new Table(headings, rules, edge) : undefined;
  }

  private constructor(headings: readonly string[], rules: readonly string[], edge: Row) {
    this.#edge = edge;
    this.#head = headings.map((cell) => styled(inline(cell), 'bold'));
    this.#rules = rules;
    this.#widest = this.#head.map((cell) => Math.max(1, widthOf(cell)));
  }

  /** Adds a line of the table, and returns the rows that are now finished. */
  add(line: string, width: number): Row[] {
    const sources = split(line);
    const cells = this.#head.map((_, column) => inline(sources[column] ?? ''));
    this.#body.push(cells);
    if (this.#begun) return this.finish(width);
    for (const [column, cell] of cells.entries()) {
      this.#widest[column] = Math.max(this.#widest[column] ?? 0, widthOf(cell));
    }
    this.#liveLength += line.length;
    return this.#body.length > MAX_LIVE_ROWS || this.#liveLength > MAX_LIVE_LENGTH ? this.finish(width) : [];
  }

  finish(width: number): Row[] {
    const rows = this.rest(width);
    this.#body = [];
    this.#begun = true;
    return rows;
  }

  /** Returns the rows that are not yet finished. */
  rest(width: number): Row[] {
    const room = width - widthOf(this.#edge);
    const widths = this.#widths(room);
    const rows = widths ? this.#grid(widths) : this.#list(room);
    return prefixRows(rows, this.#edge, this.#edge);
  }

  /** Narrow columns keep their width, and the wide ones share what is left. */
  #widths(width: number): number[] | undefined {
    const room = width - GAP * (this.#widest.length - 1);
    for (let most = Math.max(room, MIN_COLUMN_WIDTH); most >= MIN_COLUMN_WIDTH; most--) {
      const widths = this.#widest.map((widest) => Math.min(widest, most));
      if (widths.reduce((sum, each) => sum + each) <= room) return widths;
    }
    return undefined;
  }

  #grid(widths: readonly number[]): Row[] {
    const rule = [dim(widths.map((width) => '─'.repeat(width)).join(' '.repeat(GAP)))];
    const head = this.#begun ? [] : [...this.#gridRow(this.#head, widths), rule];
    return [...head, ...this.#body.flatMap((cells) => this.#gridRow(cells, widths))];
  }

  #gridRow(cells: readonly Row[], widths: readonly number[]): Row[] {
    const wrapped = cells.map((cell, column) => wrapWords(cell, widths[column] ?? 1));
    return Array.from({ length: Math.max(...wrapped.map(({ length }) => length)) }, (_, line) => {
      const row: Span[] = [];
      let padding = 0;
      for (const [column, width] of widths.entries()) {
        const cell = wrapped[column]?.[line] ?? BLANK;
        const spare = width - widthOf(cell);
        const rule = this.#rules[column] ?? '';
        const before = rule.endsWith(':') ? Math.floor(spare / (rule.startsWith(':') ? 2 : 1)) : 0;
        if (cell.length > 0) row.push(spaces(padding + before), ...cell);
        padding = (cell.length > 0 ? 0 : padding + before) + spare - before + GAP;
      }
      return row;
    });
  }

  #list(width: number): Row[] {
    if (this.#body.length === 0 && !this.#begun) return this.#head.flatMap((cell) => wrapWords(cell, width));
    return this.#body.flatMap((cells, index) => [
      ...(index > 0 || this.#begun ? [BLANK] : []),
      ...cells.flatMap((cell, column) => {
        const field = [...(this.#head[column] ?? BLANK), span(': '), ...cell];
        return prefixRows(wrapWords(field, width - 2), [], [spaces(2)]);
      }),
    ]);
  }
}
