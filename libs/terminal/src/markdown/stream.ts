// Draws Markdown that is still arriving. It reads line by line and never revisits a finished line, so the cost depends
// only on the new text. In return, source line breaks are kept, and a later line cannot restyle an earlier one.

import type { Grammars } from '@belay/client';
import { BLANK, dim, type Row, spaces, span, widthOf } from '../rows/row.ts';
import { prefixRows, wrapExactly } from '../rows/wrap.ts';
import { CodeFence } from './code-fence.ts';
import { ITEM, ProseLine, unquote } from './prose-line.ts';
import { Table } from './table.ts';

const RULE = /^ {0,3}([-*_=])(?: *\1){2,} *$/;
const RULE_WIDTH = 40;
/** A line's kind is decided from this many characters at its start. */
const CLASSIFY_LENGTH = 120;
const MAX_PREVIEW_LENGTH = 4000;

export class MarkdownStream {
  readonly #grammars: Grammars;
  #offset = 0;
  #finished: Row[] = [];
  #gap: 'none yet' | 'closed' | 'owed' = 'none yet';
  #inList = false;
  #fence: CodeFence | undefined;
  #table: Table | undefined;
  /** A line that is a table's header if the next line is a delimiter row. */
  #maybeHead: string | undefined;
  /** The unfinished last line, once it is known to be prose. */
  #prose: ProseLine | undefined;
  #loading = false;

  constructor(grammars: Grammars) {
    this.#grammars = grammars;
  }

  /** Whether the last call stopped at a code fence whose grammar was still loading. */
  get loading(): boolean {
    return this.#loading;
  }

  /** Takes all the text so far. Returns the rows finished since the last call, and those that may still change. */
  advance(text: string, ended: boolean, width: number): { finished: Row[]; live: Row[] } {
    while (!this.#fence?.loading && this.#offset < text.length) {
      let end = text.indexOf('\n', this.#offset);
      if (end < 0 && !ended) break;
      if (end < 0) end = text.length;
      this.#line(text.slice(this.#offset, end).replace(/\r$/, ''), width);
      this.#offset = end + 1;
    }
    this.#loading = this.#fence?.loading ?? false;
    if (ended) this.#endTable(width);
    const live = ended || this.#loading ? [] : this.#unfinished(text.slice(this.#offset), width);
    const finished = this.#finished;
    this.#finished = [];
    return { finished, live: live.length > 0 && this.#gap === 'owed' ? [BLANK, ...live] : live };
  }

  #line(line: string, width: number): void {
    if (this.#prose) {
      this.#finish(this.#prose.finish(line, width));
      this.#prose = undefined;
      return;
    }
    if (this.#fence?.contains(line)) {
      if (this.#fence.closedBy(line)) this.#fence = undefined;
      else this.#finish(this.#fence.add(line, width));
      return;
    }
    const { edge, text } = unquote(line);
    this.#fence = CodeFence.from(line, this.#grammars);
    if (!this.#fence && isTabular(text)) {
      this.#tabular(line, width);
      return;
    }
    this.#endTable(width);
    if (this.#fence) return;
    if (text.trim() === '' && edge.length === 0) {
      if (this.#gap === 'closed') this.#gap = 'owed';
    } else this.#finish(this.#plain(line, width));
  }

  #plain(line: string, width: number): Row[] {
    const { edge, text } = unquote(line);
    const room = width - widthOf(edge);
    if (text.length < CLASSIFY_LENGTH && RULE.test(text))
      return [[...edge, dim('─'.repeat(Math.min(RULE_WIDTH, width)))]];
    if (this.#isIndentedCode(text)) {
      return prefixRows(wrapExactly([span(text.slice(2))], room - 2), [...edge, spaces(2)], [...edge, dim('↪ ')]);
    }
    this.#noteList(text);
    return new ProseLine(line, width).finish(line, width);
  }

  #isIndentedCode(text: string): boolean {
    return !this.#inList && text.startsWith('    ');
  }

  #noteList(text: string): void {
    this.#inList = ITEM.test(text) || (this.#inList && /^\s/.test(text));
  }

  #tabular(line: string, width: number): void {
    const { edge, text } = unquote(line);
    if (this.#table) {
      this.#finish(this.#table.add(text, width));
      return;
    }
    const table = this.#maybeHead === undefined ? undefined : Table.from(unquote(this.#maybeHead).text, text, edge);
    if (!table) this.#endTable(width);
    this.#table = table;
    this.#maybeHead = table ? undefined : line;
  }

  #endTable(width: number): void {
    if (this.#table) this.#finish(this.#table.finish(width));
    if (this.#maybeHead !== undefined) this.#finish(this.#plain(this.#maybeHead, width));
    this.#table = undefined;
    this.#maybeHead = undefined;
  }

  #unfinished(line: string, width: number): Row[] {
    const start = line.slice(0, MAX_PREVIEW_LENGTH);
    if (this.#fence) return this.#fence.preview(start, width);
    const { text } = unquote(start);
    const opensFence = /^\s*(?:```|~~~)/.test(text);
    if (
      !this.#prose &&
      text.length > CLASSIFY_LENGTH &&
      !isTabular(text) &&
      !opensFence &&
      !this.#isIndentedCode(text)
    ) {
      this.#endTable(width);
      this.#noteList(text);
      this.#prose = new ProseLine(line, width);
    }
    if (this.#prose) {
      this.#finish(this.#prose.advance(line, width));
      return this.#prose.rest(line, width);
    }
    // Half a table row or a bare list mark is not drawn, because it would flicker into another shape.
    const hidden = opensFence || /^\s*\||^[-#*`\s]*$/.test(text);
    const head = this.#maybeHead?.trimStart().startsWith('|') ? undefined : this.#maybeHead;
    const lines = [head, hidden ? undefined : line].flatMap((each) => each?.slice(0, MAX_PREVIEW_LENGTH) ?? []);
    const rows = lines.flatMap((each) => new ProseLine(each, width).finish(each, width));
    return [...(this.#table?.rest(width) ?? []), ...rows];
  }

  #finish(rows: readonly Row[]): void {
    if (rows.length === 0) return;
    if (this.#gap === 'owed') this.#finished.push(BLANK);
    this.#gap = 'closed';
    for (const row of rows) this.#finished.push(row);
  }
}

function isTabular(text: string): boolean {
  return text.slice(0, CLASSIFY_LENGTH).includes('|');
}
