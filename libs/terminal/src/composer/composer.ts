// The text field: routes keys to the editor and the menu, and keeps the editor's text in step with the draft.
import { ASK_TOOL, CompletionMenu, nextMode, nextToEdit, type Surface, sanitizeLine, type View } from '@belay/client';
import { drawKeyGuide, isInsertion, type Key, NEWLINE_KEYS, plainText } from '../input/keys.ts';
import { dim, type Row, spaces, span } from '../rows/row.ts';
import { cellWidth } from '../rows/width.ts';
import { prefixRows, wrapExactly } from '../rows/wrap.ts';
import type { Cursor } from '../tty/screen.ts';
import { drawMenu } from './completion-menu.ts';
import { DraftEditor } from './draft-editor.ts';

const READLINE_ARROWS = new Map([
  ['ctrl+p', 'up'],
  ['ctrl+n', 'down'],
]);
/** These keys send, complete or open something, so they are ignored while another window has the keyboard. */
const HOLDER_KEYS: readonly string[] = ['ctrl+s', 'ctrl+g', 'tab', 'shift+tab'];
const PROMPT_WIDTH = 2;

export class Composer {
  readonly #surface: Surface;
  readonly #editor: DraftEditor;
  readonly #menu: CompletionMenu;
  /** The draft that the editor shows. It differs from the editor's text if it contains control characters. */
  #draft = '';
  /** Enter makes a new line only if the last key typed was a backslash. A pasted or recalled backslash is just text. */
  #afterBackslash = false;
  /** Whether the draft has changed here since another window took the keyboard. If so, both drafts are shown. */
  #typedWhileWatching = false;

  constructor(surface: Surface, terminal: { readonly rows: number }, changed: () => void) {
    this.#surface = surface;
    this.#editor = new DraftEditor(terminal);
    this.#menu = new CompletionMenu(surface, changed);
  }

  follow({ draft, watching }: View): void {
    if (watching) this.#menu.close();
    else this.#typedWhileWatching = false;
    if (draft === this.#draft) return;
    this.#draft = draft;
    this.#afterBackslash = false;
    this.#menu.close();
    this.#editor.merge(plainText(draft));
  }

  remember(message: string): void {
    this.#editor.remember(plainText(message));
  }

  press(pressed: Key): void {
    const key = { ...pressed, name: READLINE_ARROWS.get(pressed.name) ?? pressed.name };
    // Several keys can arrive before the subscription fires, and an Enter among them may have emptied the draft.
    this.follow(this.#surface.view);
    const { watching, pending, draft, editing, tray } = this.#surface.view;
    const last = nextToEdit(pending);
    const lastFile = tray.at(-1);
    const afterBackslash = this.#afterBackslash;
    this.#afterBackslash = false;
    if (this.#menu.isOpen && this.#pressInMenu(key)) return;
    if (key.name === 'escape') this.#escape();
    else if (watching) {
      if (key.name === 'enter' && !(afterBackslash && watching.keepsKeys)) this.#surface.enter();
      else if (watching.keepsKeys && !HOLDER_KEYS.includes(key.name) && (key.name !== 'up' || draft !== '')) {
        this.#insert(key);
        this.#typedWhileWatching ||= this.#draft !== draft;
      }
    } else if (key.name === 'enter' && !afterBackslash) this.#enter(false);
    // A line typed before the window opened is sent only if no restored draft or file would go with it unseen.
    else if (key.name === 'line' && draft === '' && !lastFile) this.#enterLine(key);
    else if (key.name === 'ctrl+g') this.#surface.run('/editor');
    else if (key.name === 'shift+tab') this.#surface.run(`/mode ${nextMode(this.#surface.view) ?? ''}`);
    else if (key.name === 'ctrl+s') this.#enter(true);
    else if (key.name === 'tab')
      void this.#menu.open(this.#editor.beforeCursor, (only) => this.#applyCompletion(only.text));
    else if (key.name === 'up' && draft === '' && last && !editing && !lastFile) this.#surface.edit(last.id);
    else if (key.name === 'backspace' && draft === '' && lastFile) this.#surface.detach(lastFile.id);
    else this.#insert(key);
  }

  /** Returns the composer's rows, and the rows that replace the status line below it. */
  draw(view: View, width: number): { rows: Row[]; cursor?: Cursor; below: Row[] } {
    const above = view.watching ? [drawWatching(view.watching, width)] : [];
    if (view.watching && !(view.watching.keepsKeys && this.#typedWhileWatching)) return { rows: above, below: [] };
    const { rows, cursor } = this.#editor.draw(width - PROMPT_WIDTH);
    const text = view.draft === '' ? [[dim(placeholder(view))]] : rows;
    return {
      rows: [...above, ...prefixRows(text, [span('› ', 'bold', 'cyan')], [spaces(2)])],
      cursor: { row: cursor.row + above.length, column: cursor.column + PROMPT_WIDTH },
      below: view.draft === '?' ? drawKeyGuide(width) : drawMenu(this.#menu, width),
    };
  }

  /** Returns whether the menu used the key. */
  #pressInMenu({ name }: Key): boolean {
    const item = name === 'enter' || name === 'tab' ? this.#menu.pick(name, this.#editor.beforeCursor) : undefined;
    if (name === 'escape') this.#menu.close();
    else if (name === 'up' || name === 'shift+tab') this.#menu.move(-1);
    else if (name === 'down') this.#menu.move(1);
    else if (item) {
      this.#applyCompletion(item.text);
      if (item.next === 'offer') void this.#menu.open(this.#editor.beforeCursor);
      else if (item.next === 'run' && name === 'enter') this.#enter(false);
    } else return false;
    return true;
  }

  #insert(key: Key): void {
    // When asked to paste an image, a terminal sends an empty paste or nothing.
    if (key.name === 'ctrl+v' || (key.name === 'paste' && key.text === '')) this.#surface.pasteImage();
    else if (key.name !== 'paste' || !this.#surface.attachIfPaths(key.text)) this.#edit(key);
  }

  #edit(key: Key): void {
    const before = this.#editor.text;
    if (key.name === 'enter') this.#editor.press('backspace');
    if (key.name === 'enter' || NEWLINE_KEYS.includes(key.name)) this.#editor.paste('\n');
    else if (isInsertion(key)) this.#editor.paste(key.text);
    else if (key.text) this.#editor.type(key.text);
    else if (key.name) this.#editor.press(key.name);
    const text = this.#editor.text;
    // The key may have moved the cursor away from the text that the menu completes.
    if (text === before) {
      this.#menu.close();
      return;
    }
    this.#setDraft(text);
    this.#afterBackslash = key.text === '\\' && !isInsertion(key);
    // A command recalled from history does not open the menu, because the menu would capture the arrow keys.
    const recalled = key.name === 'up' || key.name === 'down';
    if (recalled || isInsertion(key) || this.#surface.view.watching) this.#menu.close();
    else this.#menu.typed(this.#editor.beforeCursor);
  }

  #enterLine(key: Key): void {
    const continued = key.text.endsWith('\\\n');
    this.#edit({ ...key, text: continued ? key.text : key.text.slice(0, -1) });
    if (!continued) this.#enter(false);
  }

  #applyCompletion(text: string): void {
    this.#menu.close();
    this.#editor.complete(plainText(text));
    this.#setDraft(this.#editor.text);
  }

  #setDraft(text: string): void {
    this.#draft = text;
    this.#surface.type(text);
  }

  #escape(): void {
    const wasEmpty = this.#draft === '';
    this.#surface.escape();
    this.follow(this.#surface.view);
    if (wasEmpty) this.#menu.entered();
  }

  #enter(steer: boolean): void {
    const draft = this.#draft;
    this.#surface.enter({ steer });
    const { view } = this.#surface;
    if (view.draft === '') this.remember(draft);
    this.follow(view);
    this.#menu.entered();
  }
}

function placeholder({ editing, held, question, turn, tray }: View): string {
  if (tray.length > 0) return 'enter sends · backspace takes the last file out';
  if (editing) return 'enter withdraws the message';
  if (question?.fields && question.tool === ASK_TOOL && !question.answered) return 'or reply here';
  if (held || question) return '';
  if (turn?.onlyQueues) return 'enter or ctrl-s queues';
  return turn ? 'enter queues · ctrl-s steers' : '? for keys · / for commands · @ for files · ! for the shell';
}

/** Shows the end of the other window's draft on one line, since that is most likely where the user is typing. */
function drawWatching({ from, draft }: NonNullable<View['watching']>, width: number): Row {
  const label = `typing from ${sanitizeLine(from)}`;
  const text = sanitizeLine(draft.slice(-2 * width));
  if (text === '') return [dim(`${label} · enter takes the keyboard`)];
  const room = width - cellWidth(label) - 2;
  if (cellWidth(text) <= room) return [dim(`${label}: ${text}`)];
  const backwards = wrapExactly([span([...text].reverse().join(''))], room - 1)[0]?.[0]?.text ?? '';
  return [dim(`${label}: …${text.slice(-backwards.length)}`)];
}
