// Wraps a draft into rows, and converts between positions in the draft and cells on the screen.
import { findLineBreaks } from '@belay/client/wrap';
import { dim, type Row, span } from '../rows/row.ts';
import { graphemeWidth } from '../rows/width.ts';
import { truncateRow } from '../rows/wrap.ts';
import type { Cursor } from '../tty/screen.ts';
import { findLineEdge, type Unit } from './draft-text.ts';

export class DraftLayout {
  readonly #units: readonly Unit[];
  readonly #width: number;
  /** The position at which each row starts. */
  readonly #starts: number[] = [];

  constructor(units: readonly Unit[], width: number) {
    this.#units = units;
    this.#width = width;
    for (let start = 0; start <= units.length; ) {
      const end = findLineEdge(units, start, 1);
      // One character stands for each unit, so that offsets in this text are positions. Only the first of several
      // spaces counts as one, because the spaces at a break are not drawn.
      const line = units
        .slice(start, end)
        .map((unit, at, all) => (unit === ' ' && all[at - 1] !== ' ' ? ' ' : unitWidth(unit) > 1 ? 'W' : 'x'));
      const findEnd = (from: number): number => Math.max(from + 1, this.#advance(start + from, width, end) - start);
      for (const [from] of findLineBreaks(line.join(''), findEnd, (each) => each === 'W'))
        this.#starts.push(start + from);
      start = end + 1;
    }
  }

  get height(): number {
    return this.#starts.length;
  }

  cellAt(position: number): Cursor {
    const row = this.#starts.findLastIndex((start) => start <= position);
    const before = this.#units.slice(this.#starts[row], position);
    return {
      row,
      column: Math.min(
        this.#width,
        before.reduce<number>((sum, unit) => sum + unitWidth(unit), 0),
      ),
    };
  }

  positionAt({ row, column }: Cursor): number {
    return this.#advance(this.#starts[row] ?? 0, column, (this.#starts[row + 1] ?? this.#units.length + 1) - 1);
  }

  drawRow(row: number): Row {
    const shown = this.#units.slice(this.#starts[row], this.#starts[row + 1]);
    const text = shown.map((unit) => (typeof unit === 'string' ? unit : unit.label)).join('');
    const parts = text.replace(/[ \n]+$/, '').split('\t');
    return truncateRow(
      parts.flatMap((part, nth) => (nth === 0 ? [span(part)] : [dim('→'), span(part)])),
      this.#width,
    );
  }

  /** The position after as many units as fit in `cells`, up to `limit`. */
  #advance(from: number, cells: number, limit: number): number {
    let at = from;
    for (let used = 0; at < limit; at++) {
      used += unitWidth(this.#units[at] ?? '');
      if (used > cells) break;
    }
    return at;
  }
}

const unitWidth = (unit: Unit): number =>
  typeof unit === 'string' ? (unit === '\t' ? 1 : graphemeWidth(unit)) : unit.label.length;
