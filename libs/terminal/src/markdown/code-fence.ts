// A fenced block of code, highlighted a line at a time so that a line is finished as soon as it ends.

import { type Grammar, type Grammars, parseHighlightRuns, type Scope } from '@belay/client';
import { markPaths } from '../rows/mark-paths.ts';
import { dim, type Row, type Span, type Style, spaces, span, widthOf } from '../rows/row.ts';
import { prefixRows, wrapExactly } from '../rows/wrap.ts';
import { unquote } from './prose-line.ts';

const OPENING = /^( *(?:(?:[-*+]|\d{1,9}[.)]) +)?)(`{3,}(?=[^`]*$)|~{3,}) *([^\s,{:]*)/;
/** Inside a long comment or string, only its first line and this many recent lines are highlighted as context. */
const CONTEXT_LINES = 8;
const MAX_HIGHLIGHTED_LENGTH = 500;

const STYLES: Readonly<Record<Scope, Style>> = {
  keyword: 'magenta',
  string: 'green',
  value: 'cyan',
  deletion: 'red',
  title: 'bold',
  comment: 'dim',
};

export class CodeFence {
  readonly #edge: Row;
  readonly #indent: number;
  readonly #marker: string;
  readonly #grammar: Grammar;
  /** The lines since the highlighter was last outside every scope. */
  #context: string[] = [];

  /** Returns the fence that this line opens, if any. */
  static from(line: string, grammars: Grammars): CodeFence | undefined {
    const { edge, text } = unquote(line);
    const [, indent = '', marker, language = ''] = OPENING.exec(text) ?? [];
    return marker ? new CodeFence(edge, indent.length, marker, grammars.get(language)) : undefined;
  }

  private constructor(edge: Row, indent: number, marker: string, grammar: Grammar) {
    this.#edge = edge;
    this.#indent = indent;
    this.#marker = marker;
    this.#grammar = grammar;
  }

  get loading(): boolean {
    return this.#grammar.loading;
  }

  /** Whether the line is still inside the fence. A fence in a block quote ends when the quote ends. */
  contains(line: string): boolean {
    return this.#edge.length === 0 || unquote(line).edge.length > 0;
  }

  closedBy(line: string): boolean {
    const code = this.#code(line);
    const marks = /^ {0,3}(`+|~+)\s*$/.exec(code)?.[1];
    return marks?.startsWith(this.#marker) ?? false;
  }

  add(line: string, width: number): Row[] {
    const code = this.#code(line);
    const { row, open } = this.#highlight(code);
    if (open) this.#context.push(code);
    else this.#context = [];
    if (this.#context.length > CONTEXT_LINES + 1) this.#context.splice(1, 1);
    // In highlighted code, `a.b` is nearly always a property and not a file name.
    return this.#rows(code.includes('/') || !this.#grammar.highlight ? markPaths(row) : row, width);
  }

  /** Draws an unfinished line, unless it may turn out to be the closing fence. */
  preview(line: string, width: number): Row[] {
    const code = this.#code(line);
    return /^\s*[`~]*$/.test(code) ? [] : this.#rows(this.#highlight(code).row, width);
  }

  #code(line: string): string {
    const text = this.#edge.length > 0 ? line.replace(/^ {0,3}(?:> ?)+/, '') : line;
    return text.slice(Math.min(this.#indent, text.search(/[^ ]|$/)));
  }

  #rows(row: Row, width: number): Row[] {
    const margin = [...this.#edge, spaces(Math.min(this.#indent, Math.floor(width / 3)))];
    return prefixRows(wrapExactly(row, width - widthOf(margin) - 2), [...margin, spaces(2)], [...margin, dim('↪ ')]);
  }

  #highlight(code: string): { row: Row; open: boolean } {
    const { highlight } = this.#grammar;
    if (!highlight || code.length > MAX_HIGHLIGHTED_LENGTH) return { row: [span(code)], open: false };
    const html = highlight(`${[...this.#context, code].join('\n')}\n`);
    const row: Span[] = [];
    let line = 0;
    for (const { text, scope } of parseHighlightRuns(html)) {
      if (text === '\n') line++;
      else if (line === this.#context.length) row.push(scope ? span(text, STYLES[scope]) : span(text));
    }
    return { row, open: !html.endsWith('\n') };
  }
}
