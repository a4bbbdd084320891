// A fenced block of code, highlighted a line at a time so that a line is finished as soon as it ends.

import { type Grammar, type Grammars, runsOf, type Scope } from '@belay/client';
import { withPaths } from '../paths.ts';
import { dim, type Row, type Span, type Style, spaces, span, widthOf } from '../row.ts';
import { hang, wrapExactly } from '../wrap.ts';
import { unquote } from './line.ts';

const OPENING = /^( *(?:(?:[-*+]|\d{1,9}[.)]) +)?)(`{3,}(?=[^`]*$)|~{3,}) *([^\s,{:]*)/;
/** Inside a long comment or string, its first line and this many recent ones stand for all of it. */
const CONTEXT_LINES = 8;
const LONGEST_HIGHLIGHTED = 500;

const STYLES: Readonly<Record<Scope, Style>> = {
  keyword: 'magenta',
  string: 'green',
  value: 'cyan',
  deletion: 'red',
  title: 'bold',
  comment: 'dim',
};

export class Fence {
  readonly #edge: Row;
  readonly #indent: number;
  readonly #marker: string;
  readonly #grammar: Grammar;
  /** The lines since the highlighter was last outside every scope. */
  #context: string[] = [];

  /** The fence that this line opens, if it opens one. */
  static from(line: string, grammars: Grammars): Fence | undefined {
    const { edge, text } = unquote(line);
    const [, indent = '', marker, language = ''] = OPENING.exec(text) ?? [];
    return marker ? new Fence(edge, indent.length, marker, grammars.get(language)) : undefined;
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

  /** A fence in a quotation ends with it. */
  holds(line: string): boolean {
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
    // In code, `a.b` is nearly always a property.
    return this.#rows(code.includes('/') || !this.#grammar.highlight ? withPaths(row) : row, width);
  }

  /** An unfinished line as it stands, unless it may be the closing fence. */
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
    return hang(wrapExactly(row, width - widthOf(margin) - 2), [...margin, spaces(2)], [...margin, dim('↪ ')]);
  }

  #highlight(code: string): { row: Row; open: boolean } {
    const { highlight } = this.#grammar;
    if (!highlight || code.length > LONGEST_HIGHLIGHTED) return { row: [span(code)], open: false };
    const html = highlight(`${[...this.#context, code].join('\n')}\n`);
    const row: Span[] = [];
    let line = 0;
    for (const { text, scope } of runsOf(html)) {
      if (text === '\n') line++;
      else if (line === this.#context.length) row.push(scope ? span(text, STYLES[scope]) : span(text));
    }
    return { row, open: !html.endsWith('\n') };
  }
}
