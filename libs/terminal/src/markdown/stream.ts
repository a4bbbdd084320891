// Markdown that is still arriving. It is read line by line and nothing finished is looked at again, so the work
// follows the new text alone. The price: a line break stays one, and no later line can restyle an earlier one.

import type { Grammars } from '@belay/client';
import { BLANK, dim, type Row, spaces, span, widthOf } from '../row.ts';
import { hang, wrapExactly } from '../wrap.ts';
import { Fence } from './fence.ts';
import { ITEM, ProseLine, unquote } from './line.ts';
import { Table } from './table.ts';

const RULE = /^ {0,3}([-*_=])(?: *\1){2,} *$/;
const RULE_WIDTH = 40;
/** What kind of line it is shows within this many characters. */
const TELLING_LENGTH = 120;
const LONGEST_PREVIEW = 4000;

export class MarkdownStream {
  readonly #grammars: Grammars;
  #offset = 0;
  #finished: Row[] = [];
  #gap: 'none yet' | 'closed' | 'owed' = 'none yet';
  #inList = false;
  #fence: Fence | undefined;
  #table: Table | undefined;
  /** A line that is a table's head if the next one is its rule. */
  #maybeHead: string | undefined;
  /** The unfinished last line, once it is known to be prose. */
  #prose: ProseLine | undefined;
  #loading = false;

  constructor(grammars: Grammars) {
    this.#grammars = grammars;
  }

  /** The last call stopped at a fence whose grammar was on its way. */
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
    if (this.#fence?.holds(line)) {
      if (this.#fence.closedBy(line)) this.#fence = undefined;
      else this.#finish(this.#fence.add(line, width));
      return;
    }
    const { edge, text } = unquote(line);
    this.#fence = Fence.from(line, this.#grammars);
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
    if (text.length < TELLING_LENGTH && RULE.test(text))
      return [[...edge, dim('─'.repeat(Math.min(RULE_WIDTH, width)))]];
    if (this.#isIndentedCode(text)) {
      return hang(wrapExactly([span(text.slice(2))], room - 2), [...edge, spaces(2)], [...edge, dim('↪ ')]);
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
    if (this.#fence) return this.#fence.preview(line.slice(0, LONGEST_PREVIEW), width);
    const { text } = unquote(line);
    const opensFence = /^\s*(?:```|~~~)/.test(text);
    if (
      !this.#prose &&
      text.length > TELLING_LENGTH &&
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
    // Half a table row or a bare mark would only flash by in a shape that it is about to lose.
    const shy = opensFence || /^\s*(?:\||[-#*`\s]*$)/.test(text);
    const head = this.#maybeHead?.trimStart().startsWith('|') ? undefined : this.#maybeHead;
    const lines = [head, shy ? undefined : line].flatMap((each) => each?.slice(0, LONGEST_PREVIEW) ?? []);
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
  return text.slice(0, TELLING_LENGTH).includes('|');
}
