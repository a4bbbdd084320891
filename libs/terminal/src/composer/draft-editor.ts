// Adapts pi-tui's Editor to drafts: it keeps text exact, merges outside changes around the cursor, and draws rows. This
// is the only file that uses the Editor's private state, which is why pi-tui's version is pinned.
import { Editor, type EditorTheme } from '@earendil-works/pi-tui/dist/components/editor.js';
import { CURSOR_MARKER, type TUI } from '@earendil-works/pi-tui/dist/tui.js';
import { stripTerminalSequences } from '@earendil-works/pi-tui/dist/utils.js';
import { cellWidth, dim, type Row, span } from '../rows/row.ts';
import type { Cursor } from '../tty/screen.ts';
import { forDisplay, fromEditor, TAB, toEditor } from './editor-escapes.ts';

/** A paste that exceeds either limit is folded into one marker. */
const MAX_PASTED_LINES = 10;
const MAX_PASTED_LENGTH = 1_000;
const MARKER = /\[paste #\d+ [^\]]*\]/g;
const HISTORY_LENGTH = 100;
/** A longer draft from another source is folded like a paste, so that typing stays fast. */
const MAX_UNFOLDED_LENGTH = 20_000;
const MIN_WIDTH = 4;

interface Snapshot {
  state: { lines: string[]; cursorLine: number; cursorCol: number };
  pastes: Map<number, string>;
  pasteCounter: number;
}

interface Internals extends Snapshot {
  undoStack: { stack: Snapshot[] };
  history: string[];
  killRing: { push(text: string, options: unknown): void };
  pushUndoSnapshot(): void;
  expandPasteMarkers(text: string): string;
}

const UNDO_STEPS = 200;

class BareEditor extends Editor {
  protected override renderTopBorder(_width: number, hidden: number): string {
    return hidden > 0 ? `↑ ${hidden} more` : '';
  }

  protected override renderBottomBorder(_width: number, hidden: number): string {
    return hidden > 0 ? `↓ ${hidden} more` : '';
  }
}

export class DraftEditor {
  readonly #editor: Editor;
  readonly #internals: Internals;

  constructor(terminal: { readonly rows: number }) {
    // Without its borders and its own completion, the Editor needs nothing of a TUI but the height, and no theme.
    this.#editor = new BareEditor({ terminal } as TUI, {} as EditorTheme);
    this.#editor.focused = true;
    this.#editor.disableSubmit = true;
    this.#internals = this.#editor as unknown as Internals;
    // The Editor's own undo snapshots copy every pasted byte at each word typed. This version shares the strings.
    this.#internals.pushUndoSnapshot = (): void => {
      const { state, pastes, pasteCounter, undoStack } = this.#internals;
      undoStack.stack.push({ state: { ...state, lines: [...state.lines] }, pastes: new Map(pastes), pasteCounter });
      if (undoStack.stack.length > UNDO_STEPS) undoStack.stack.shift();
    };
    // Marker numbers are reused, so cut text is stored with its pastes expanded.
    const { killRing } = this.#internals;
    const keep = killRing.push.bind(killRing);
    killRing.push = (text, options): void => keep(this.#internals.expandPasteMarkers(text), options);
  }

  /** The full text, with every folded paste expanded. */
  get text(): string {
    return fromEditor(this.#editor.getExpandedText());
  }

  get beforeCursor(): string {
    const { lines, cursorLine, cursorCol } = this.#internals.state;
    const folded = [...lines.slice(0, cursorLine), lines[cursorLine]?.slice(0, cursorCol)].join('\n');
    return fromEditor(this.#internals.expandPasteMarkers(folded));
  }

  /** Replaces the text before the cursor. Only the end of the line is changed, so folded pastes stay folded. */
  complete(text: string): void {
    const { state } = this.#internals;
    const before = this.beforeCursor;
    let same = 0;
    while (same < before.length && before[same] === text[same]) same++;
    const line = state.lines[state.cursorLine] ?? '';
    const [removed, added] = [toEditor(before.slice(same)), toEditor(text.slice(same))];
    if (!line.slice(0, state.cursorCol).endsWith(removed) || added.includes('\n')) {
      this.replace(text + this.text.slice(before.length));
      return;
    }
    const start = line.slice(0, state.cursorCol - removed.length) + added;
    this.#internals.pushUndoSnapshot();
    state.lines[state.cursorLine] = start + line.slice(state.cursorCol);
    state.cursorCol = start.length;
  }

  /** Handles a key that inserts no text, such as an arrow. */
  press(data: string): void {
    this.#editor.handleInput(data);
  }

  type(character: string): void {
    this.#editor.handleInput(toEditor(character));
    // After Ctrl-] the Editor jumps to the typed character, even inside a marker, where typing would lose the paste.
    const { state } = this.#internals;
    for (const { index, 0: marker } of state.lines[state.cursorLine]?.matchAll(MARKER) ?? []) {
      if (state.cursorCol > index && state.cursorCol < index + marker.length) state.cursorCol = index + marker.length;
    }
  }

  /** Replaces the Editor's own paste, which puts a space before anything that starts like a path. */
  paste(text: string): void {
    const lines = text.split('\n').length;
    if (lines <= MAX_PASTED_LINES && text.length <= MAX_PASTED_LENGTH) {
      this.#editor.insertTextAtCursor(toEditor(text));
      return;
    }
    const id = this.#internals.pasteCounter + 1;
    const size = lines > MAX_PASTED_LINES ? `+${lines} lines` : `${text.length} chars`;
    this.#editor.insertTextAtCursor(`[paste #${id} ${size}]`);
    this.#internals.pasteCounter = id;
    this.#internals.pastes.set(id, toEditor(text));
  }

  /** Adds to the history. The Editor's own method trims, which would turn the text " !rm" into a command. */
  remember(text: string): void {
    if (text.trim() === '') return;
    const entry = toEditor(text);
    const others = this.#internals.history.filter((each) => each !== entry);
    this.#internals.history = [entry, ...others].slice(0, HISTORY_LENGTH);
  }

  /** Leaves the cursor at the end. */
  replace(text: string): void {
    const folded = text.length > MAX_UNFOLDED_LENGTH;
    this.#editor.setText(folded ? '' : toEditor(text));
    if (folded) this.paste(text);
  }

  /** Replaces the text, and keeps the cursor next to the same text as before. */
  merge(text: string): void {
    const { line, col } = this.#editor.getCursor();
    const before = this.#editor.getText();
    const offset = this.#internals.state.lines.slice(0, line).reduce((sum, { length }) => sum + length + 1, col);
    this.replace(text);
    const after = this.#editor.getText();
    const rest = before.slice(offset);
    if (rest === '') return;
    let kept = after.length;
    if (after.startsWith(before.slice(0, offset))) kept = offset;
    if (after.endsWith(rest)) kept = after.length - rest.length;
    const above = after.slice(0, kept).split('\n');
    Object.assign(this.#internals.state, { cursorLine: above.length - 1, cursorCol: above.at(-1)?.length ?? 0 });
  }

  draw(width: number): { rows: Row[]; cursor: Cursor } {
    const lines = this.#editor.render(Math.max(MIN_WIDTH, width));
    const rows: Row[] = [];
    let cursor: Cursor = { row: 0, column: 0 };
    for (const [index, line] of lines.entries()) {
      if (index === 0 || index === lines.length - 1) {
        if (line) rows.push([dim(line)]);
        continue;
      }
      const marker = line.indexOf(CURSOR_MARKER);
      if (marker >= 0)
        cursor = { row: rows.length, column: cellWidth(forDisplay(line.slice(0, marker)).replaceAll(TAB, ' ')) };
      const parts = forDisplay(stripTerminalSequences(line)).trimEnd().split(TAB);
      rows.push(parts.flatMap((part, nth) => (nth === 0 ? [span(part)] : [dim('→'), span(part)])));
    }
    return { rows, cursor };
  }
}
