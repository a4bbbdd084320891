// The composer's text editor: Emacs keys, undo and earlier messages. It keeps text exactly as it was typed or pasted.
import { dim, type Row } from '../rows/row.ts';
import { graphemesOf } from '../rows/width.ts';
import type { Cursor } from '../tty/screen.ts';
import { DraftLayout } from './draft-layout.ts';
import { appendUnits, findLineEdge, findWordEdge, foldIfLong, textOfUnits, type Unit } from './draft-text.ts';

const HISTORY_LENGTH = 100;
const UNDO_STEPS = 200;
/** A longer draft from another source is folded like a paste, so that typing stays fast. */
const MAX_UNFOLDED_LENGTH = 20_000;
const MIN_WIDTH = 4;

interface State {
  readonly units: readonly Unit[];
  readonly cursor: number;
}

/** What the previous key did, where that changes the meaning of the next. */
type LastAction =
  | { readonly kind: 'type' | 'cut' }
  | { readonly kind: 'yank'; readonly from: number }
  | { readonly kind: 'jump'; readonly step: -1 | 1 }
  | { readonly kind: 'vertical'; readonly column: number };

export class DraftEditor {
  readonly #terminal: { readonly rows: number };
  readonly #undo: State[] = [];
  /** What has been cut, oldest first. */
  readonly #cuts: (readonly Unit[])[] = [];
  #state: State = { units: [], cursor: 0 };
  #last: LastAction | undefined;
  /** Earlier messages, newest first. */
  #history: string[] = [];
  /** Set while an earlier message is shown. */
  #recalled: { readonly index: number; readonly draft: State } | undefined;
  #folds = 0;
  #width = 80;
  #topRow = 0;

  constructor(terminal: { readonly rows: number }) {
    this.#terminal = terminal;
  }

  /** The full text, with every folded paste expanded. */
  get text(): string {
    return textOfUnits(this.#state.units);
  }

  get beforeCursor(): string {
    return textOfUnits(this.#state.units.slice(0, this.#state.cursor));
  }

  /** Replaces the text before the cursor. Its unchanged start is kept, so folded pastes stay folded. */
  complete(text: string): void {
    const { units, cursor } = this.#state;
    let [kept, offset] = [0, 0];
    for (const unit of units.slice(0, cursor)) {
      const piece = textOfUnits([unit]);
      if (!text.startsWith(piece, offset)) break;
      [kept, offset] = [kept + 1, offset + piece.length];
    }
    this.#splice(kept, [...graphemesOf(text.slice(offset))]);
  }

  /** Handles a key that inserts no text, by its name. */
  press(key: string): void {
    const { units, cursor } = this.#state;
    const last = this.#last;
    const word = (step: -1 | 1): number => findWordEdge(units, cursor, step);
    const line = (step: -1 | 1): number => findLineEdge(units, cursor, step);
    const is = (...names: string[]): boolean => names.includes(key);
    this.#last = undefined;
    if (is('left', 'ctrl+b')) this.#moveTo(cursor - 1);
    else if (is('right', 'ctrl+f')) this.#moveTo(cursor + 1);
    else if (is('alt+left', 'ctrl+left', 'alt+b')) this.#moveTo(word(-1));
    else if (is('alt+right', 'ctrl+right', 'alt+f')) this.#moveTo(word(1));
    else if (is('home', 'ctrl+a')) this.#moveTo(line(-1));
    else if (is('end', 'ctrl+e')) this.#moveTo(line(1));
    else if (is('up', 'down')) this.#moveRows(key === 'up' ? -1 : 1, last);
    else if (is('pageUp', 'ctrl+pageUp')) this.#moveRows(-this.#maxRows, last);
    else if (is('pageDown', 'ctrl+pageDown')) this.#moveRows(this.#maxRows, last);
    else if (is('ctrl+]', 'ctrl+alt+]') && last?.kind !== 'jump')
      this.#last = { kind: 'jump', step: key === 'ctrl+]' ? 1 : -1 };
    else if (is('backspace', 'shift+backspace')) this.#splice(cursor - 1, []);
    else if (is('delete', 'shift+delete', 'ctrl+d')) this.#splice(cursor + 1, []);
    else if (is('ctrl+w', 'alt+backspace')) this.#cut(word(-1), last);
    else if (is('alt+d', 'alt+delete')) this.#cut(word(1), last);
    else if (is('ctrl+u')) this.#cut(Math.min(line(-1), cursor - 1), last);
    else if (is('ctrl+k')) this.#cut(Math.max(line(1), cursor + 1), last);
    else if (is('ctrl+y')) this.#yank(cursor);
    else if (is('alt+y') && last?.kind === 'yank') {
      this.#cuts.unshift(...this.#cuts.splice(-1));
      this.#yank(last.from);
    } else if (is('ctrl+-')) {
      this.#state = this.#undo.pop() ?? this.#state;
      this.#recalled = undefined;
    }
  }

  type(text: string): void {
    const { units, cursor } = this.#state;
    const last = this.#last;
    this.#last = undefined;
    if (last?.kind === 'jump') {
      const targets = units.flatMap((unit, at) => {
        if (typeof unit === 'string') return unit === text ? at : [];
        return unit.label.includes(text) ? at + 1 : [];
      });
      this.#moveTo(
        (last.step > 0 ? targets.find((at) => at > cursor) : targets.findLast((at) => at < cursor)) ?? cursor,
      );
      return;
    }
    // A word is undone as a whole.
    this.#splice(cursor, [...graphemesOf(text)], last?.kind !== 'type' || text.trim() === '');
    this.#last = { kind: 'type' };
  }

  paste(text: string): void {
    const fold = foldIfLong(text, this.#folds + 1);
    if (fold) this.#folds++;
    this.#splice(this.#state.cursor, fold ? [fold] : [...graphemesOf(text)]);
  }

  /** Adds a message to those that Up goes through. */
  remember(text: string): void {
    if (text.trim() === '') return;
    this.#history = [text, ...this.#history.filter((each) => each !== text)].slice(0, HISTORY_LENGTH);
  }

  /** Replaces the text, and keeps the cursor next to the same text as before. */
  merge(text: string): void {
    const before = this.beforeCursor;
    const rest = this.text.slice(before.length);
    if (text !== before + rest) this.#saveUndoStep();
    [this.#last, this.#recalled, this.#folds] = [undefined, undefined, 0];
    let offset = text.length;
    if (rest !== '' && text.startsWith(before)) offset = before.length;
    if (text.endsWith(rest)) offset = text.length - rest.length;
    this.#show(text, offset);
  }

  draw(width: number): { rows: Row[]; cursor: Cursor } {
    // The last column is left for the cursor.
    this.#width = Math.max(MIN_WIDTH, width) - 1;
    const layout = new DraftLayout(this.#state.units, this.#width);
    const { row, column } = layout.cellAt(this.#state.cursor);
    const count = Math.min(layout.height, this.#maxRows);
    const top = Math.min(Math.max(this.#topRow, row - count + 1), row, layout.height - count);
    this.#topRow = top;
    const more = (arrow: string, hidden: number): Row[] => (hidden > 0 ? [[dim(`${arrow} ${hidden} more`)]] : []);
    const rows = Array.from({ length: count }, (_, index) => layout.drawRow(top + index));
    return {
      rows: [...more('↑', top), ...rows, ...more('↓', layout.height - top - count)],
      cursor: { row: row - top + Math.sign(top), column },
    };
  }

  get #maxRows(): number {
    return Math.max(5, Math.floor(this.#terminal.rows * 0.3));
  }

  #moveTo(position: number): void {
    const { units } = this.#state;
    this.#state = { units, cursor: Math.max(0, Math.min(units.length, position)) };
  }

  /** Up and Down go on past the first and last rows: to the edge of the line, and then to earlier messages. */
  #moveRows(count: number, last: LastAction | undefined): void {
    const { units, cursor } = this.#state;
    const layout = new DraftLayout(units, this.#width);
    const cell = layout.cellAt(cursor);
    const row = Math.max(0, Math.min(layout.height - 1, cell.row + count));
    if (row !== cell.row) {
      const column = last?.kind === 'vertical' ? last.column : cell.column;
      this.#moveTo(layout.positionAt({ row, column }));
      this.#last = { kind: 'vertical', column };
    } else if (count === -1 || count === 1) {
      if (this.#recalled || (count < 0 && cursor === 0)) this.#recall((this.#recalled?.index ?? -1) - count);
      else this.#moveTo(findLineEdge(units, cursor, count));
    }
  }

  /** Shows an earlier message, or the draft again if `index` is -1. */
  #recall(index: number): void {
    const { index: shown = -1, draft = this.#state } = this.#recalled ?? {};
    const message = this.#history[index];
    if (index < 0) [this.#state, this.#recalled] = [draft, undefined];
    if (message === undefined) return;
    if (shown < 0) this.#saveUndoStep();
    this.#show(message, index > shown ? 0 : message.length);
    this.#recalled = { index, draft };
  }

  #show(text: string, offset: number): void {
    const fold = text.length > MAX_UNFOLDED_LENGTH && foldIfLong(text, ++this.#folds);
    const before = fold ? [fold] : [...graphemesOf(text.slice(0, offset))];
    this.#state = {
      units: fold ? before : appendUnits(before, [...graphemesOf(text.slice(offset))]),
      cursor: before.length,
    };
  }

  /** Cuts in a row are pasted back as one. */
  #cut(to: number, last: LastAction | undefined): void {
    const isBackwards = to < this.#state.cursor;
    const removed = this.#splice(to, []);
    const earlier = (last?.kind === 'cut' && this.#cuts.pop()) || [];
    if (removed.length + earlier.length === 0) return;
    this.#cuts.push(isBackwards ? [...removed, ...earlier] : [...earlier, ...removed]);
    this.#cuts.splice(0, this.#cuts.length - UNDO_STEPS);
    this.#last = { kind: 'cut' };
  }

  #yank(from: number): void {
    this.#splice(from, this.#cuts.at(-1) ?? []);
    this.#last = { kind: 'yank', from };
  }

  /** Replaces the units between the cursor and `to`, and returns them. */
  #splice(to: number, inserted: readonly Unit[], isUndoStep = true): readonly Unit[] {
    const { units, cursor } = this.#state;
    const [start, end] = [Math.max(0, Math.min(cursor, to)), Math.max(cursor, to)];
    const removed = units.slice(start, end);
    if (removed.length + inserted.length === 0) return removed;
    if (isUndoStep) this.#saveUndoStep();
    const before = appendUnits(units.slice(0, start), inserted);
    this.#state = { units: [...before, ...units.slice(end)], cursor: before.length };
    [this.#last, this.#recalled] = [undefined, undefined];
    return removed;
  }

  #saveUndoStep(): void {
    this.#undo.push(this.#state);
    if (this.#undo.length > UNDO_STEPS) this.#undo.shift();
  }
}
