// The renderer. Finished rows are written once and left to the terminal's scrollback; only the live rows below them
// are remembered and repainted, so a frame costs the same at any length of conversation.
import { encode } from '../rows/encode.ts';
import { type Row, textOf, widthOf } from '../rows/row.ts';
import { isNarrow } from '../rows/width.ts';
import { truncateRow } from '../rows/wrap.ts';
import type { Tty } from './tty.ts';

export interface Cursor {
  readonly row: number;
  readonly column: number;
}

export interface Frame {
  readonly finished?: readonly Row[];
  /** If there are more rows than fit on the screen, the last ones are shown. */
  readonly live: readonly Row[];
  /** The position within `live`. If it is absent, the cursor is hidden. */
  readonly cursor?: Cursor;
}

interface Line {
  readonly row: Row;
  /** Absent when the row may have moved on the screen, which forces a repaint. */
  readonly bytes?: string;
}

const BEGIN_FRAME = '\x1b[?2026h';
const END_FRAME = '\x1b[?2026l';
const WRAP_ON = '\x1b[?7h';
const WRAP_OFF = '\x1b[?7l';
const SHOW_CURSOR = '\x1b[?25h';
const HIDE_CURSOR = '\x1b[?25l';
const ERASE_RIGHT = '\x1b[K';
/** Erases from the second column, because tmux copies the screen into its history if told to erase from the corner. */
const ERASE_DOWN = '\r\x1b[K\x1b[C\x1b[J\r';

export class Screen {
  readonly #tty: Tty;
  #shown: Line[] = [];
  #cursor: Cursor = { row: 0, column: 0 };
  #cursorShown: boolean | undefined;
  #size = '';

  constructor(tty: Tty) {
    this.#tty = tty;
  }

  /** The last column stays empty: terminals disagree on where the cursor is once it is filled. */
  get width(): number {
    return Math.max(1, this.#tty.columns - 1);
  }

  get height(): number {
    return this.#tty.rows;
  }

  paint({ finished = [], live, cursor }: Frame): void {
    let output = this.#afterResize();
    const hidden = Math.max(0, live.length - this.height);
    const next = (live.length > 0 ? live.slice(hidden) : [[]]).map((whole) => {
      const row = truncateRow(whole, this.width);
      return { row, bytes: encode(row, this.#tty.colour) };
    });
    let before = this.#shown;
    let at = this.#cursor.row;

    if (finished.length > 0) {
      // Auto-wrap stays on for these rows, so nothing is lost if the terminal draws a character wider than expected.
      output += move(at, 0);
      for (const [index, row] of finished.entries()) {
        const bytes = encode(row, this.#tty.colour);
        // A row can be skipped if it is already on the screen and all terminals agree on its width.
        const stays = before[index]?.bytes === bytes && isNarrow(textOf(row));
        output += `${stays ? '' : overwrite(before[index], { row, bytes })}\r\n`;
      }
      at = 0;
      before = before.slice(finished.length).map(({ row }) => ({ row }));
    }

    let changes = '';
    for (const [index, line] of next.entries()) {
      if (before[index]?.bytes === line.bytes) continue;
      changes += move(at, index) + overwrite(before[index], line);
      at = index;
    }
    if (before.length > next.length) {
      changes += move(at, next.length) + ERASE_DOWN;
      at = next.length;
    }
    if (changes) output += WRAP_OFF + changes + WRAP_ON;

    const visible = cursor !== undefined && cursor.row >= hidden;
    const target = visible ? { row: cursor.row - hidden, column: cursor.column } : { row: 0, column: 0 };
    if (output || target.row !== at || target.column !== this.#cursor.column) {
      output += move(at, target.row) + (target.column > 0 ? `\x1b[${target.column}C` : '');
    }
    if (visible !== this.#cursorShown) output += visible ? SHOW_CURSOR : HIDE_CURSOR;
    this.#shown = next;
    this.#cursor = target;
    this.#cursorShown = visible;
    if (output) this.#tty.write(BEGIN_FRAME + output + END_FRAME);
  }

  /** Erases the live rows and leaves the cursor where they began, for the shell or for the next frame. */
  erase(): void {
    if (this.#shown.length === 0) return;
    this.#tty.write(this.#afterResize() + move(this.#cursor.row, 0) + ERASE_DOWN);
    this.#forget();
    this.#cursorShown = undefined;
  }

  /** A terminal that narrows has already rewrapped the live rows, so their top is further from the cursor. */
  #afterResize(): string {
    const { columns, rows } = this.#tty;
    const size = `${columns}x${rows}`;
    if (size === this.#size) return '';
    this.#size = size;
    if (this.#shown.length === 0) return '';
    let above = Math.floor(this.#cursor.column / columns);
    for (const { row } of this.#shown.slice(0, this.#cursor.row)) above += Math.ceil(widthOf(row) / columns) || 1;
    this.#forget();
    return move(above, 0) + ERASE_DOWN;
  }

  #forget(): void {
    this.#shown = [];
    this.#cursor = { row: 0, column: 0 };
  }
}

/** Moves to the start of another row. It moves down with line feeds, which scroll at the bottom of the screen. */
function move(from: number, to: number): string {
  return to < from ? `\r\x1b[${from - to}A` : `\r${'\n'.repeat(to - from)}`;
}

/** Erases first only for a shorter row: tmux counts cells erased from mid-row as spaces when it rewraps. */
function overwrite(old: Line | undefined, { row, bytes = '' }: Line): string {
  return old && widthOf(old.row) > widthOf(row) ? ERASE_RIGHT + bytes : bytes + ERASE_RIGHT;
}
