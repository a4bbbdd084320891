// Where the person types. It keeps the editor and the window's draft equal, whichever of them changes.
import { invitesCompletion, nextToEdit, type Surface, sanitizeLine, type View } from '@belay/client';
import { DraftEditor } from './editor.ts';
import { drawKeyGuide, isInsertion, type Key, plainText } from './keys.ts';
import { Menu } from './menu.ts';
import { cells, dim, type Row, spaces, span } from './row.ts';
import type { Cursor } from './screen.ts';
import { hang, wrapExactly } from './wrap.ts';

const NEWLINE_KEYS: readonly string[] = ['ctrl+j', 'alt+enter', 'shift+enter', 'ctrl+enter'];
/** They send, complete or open something, which takes the keyboard. */
const HOLDER_KEYS: readonly string[] = ['ctrl+s', 'ctrl+g', 'tab'];
const PROMPT = /^\/\S+ $/;
const BACKSPACE = '\x7f';
const PROMPT_WIDTH = 2;

export class Composer {
  readonly #surface: Surface;
  readonly #editor: DraftEditor;
  readonly #menu: Menu;
  /** The draft that the editor stands for. It differs from the editor's text if it came with controls in it. */
  #draft = '';
  /** Only a backslash that was the last key typed makes Enter a new line. A pasted or recalled one is text. */
  #afterBackslash = false;
  /** The draft has changed here since another window took the keyboard, so it is shown too. */
  #typedWhileWatching = false;

  constructor(surface: Surface, terminal: { readonly rows: number }, changed: () => void) {
    this.#surface = surface;
    this.#editor = new DraftEditor(terminal);
    this.#menu = new Menu(surface, changed);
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

  press(key: Key): void {
    // Keys that arrive together are pressed before the surface can tell that an Enter among them emptied the draft.
    this.follow(this.#surface.view);
    const { watching, pending, draft, editing, tray } = this.#surface.view;
    const last = nextToEdit(pending);
    const chip = tray.at(-1);
    const afterBackslash = this.#afterBackslash;
    this.#afterBackslash = false;
    if (this.#menu.open && this.#pressInMenu(key)) return;
    if (key.name === 'escape') this.#surface.escape();
    else if (watching) {
      if (key.name === 'enter' && !(afterBackslash && watching.keepsKeys)) this.#surface.enter();
      else if (watching.keepsKeys && !HOLDER_KEYS.includes(key.name) && (key.name !== 'up' || draft !== '')) {
        this.#insert(key);
        this.#typedWhileWatching ||= this.#draft !== draft;
      }
    } else if (key.name === 'enter' && !afterBackslash) this.#enter(false);
    // Typed before the window was up, so a draft or files that it has come back with would go unseen.
    else if (key.name === 'line' && draft === '' && !chip) this.#enterLine(key);
    else if (key.name === 'ctrl+g') this.#surface.run('/editor');
    else if (key.name === 'ctrl+s') this.#enter(true);
    else if (key.name === 'tab') void this.#menu.offer(this.#editor.beforeCursor, (only) => this.#take(only.text));
    else if (key.name === 'up' && draft === '' && last && !editing && !chip) this.#surface.edit(last.id);
    else if (key.name === 'backspace' && draft === '' && chip) this.#surface.detach(chip.id);
    else this.#insert(key);
  }

  /** The composer's rows, and what goes under it in place of the status line. */
  draw(view: View, width: number): { rows: Row[]; cursor?: Cursor; below: Row[] } {
    const above = view.watching ? [drawWatching(view.watching, width)] : [];
    if (view.watching && !(view.watching.keepsKeys && this.#typedWhileWatching)) return { rows: above, below: [] };
    const { rows, cursor } = this.#editor.draw(width - PROMPT_WIDTH);
    const text = view.draft === '' ? [[dim(placeholder(view))]] : rows;
    return {
      rows: [...above, ...hang(text, [span('› ', 'bold', 'cyan')], [spaces(2)])],
      cursor: { row: cursor.row + above.length, column: cursor.column + PROMPT_WIDTH },
      below: view.draft === '?' ? drawKeyGuide(width) : this.#menu.draw(width),
    };
  }

  #pressInMenu({ name }: Key): boolean {
    const { selected } = this.#menu;
    if (name === 'escape') this.#menu.close();
    else if (name === 'up' || name === 'shift+tab') this.#menu.move(-1);
    else if (name === 'down') this.#menu.move(1);
    // A path that has been typed in full needs no completing, so Enter sends.
    else if (name === 'enter' && !selected?.next && selected?.text === `${this.#editor.beforeCursor} `) return false;
    else if (selected && (name === 'tab' || name === 'enter')) {
      this.#take(selected.text);
      if (selected.next === 'offer') void this.#menu.offer(this.#editor.beforeCursor);
      else if (selected.next === 'run' && name === 'enter') this.#enter(false);
    } else return false;
    return true;
  }

  #insert(key: Key): void {
    // A terminal that is asked to paste an image sends an empty paste, if anything.
    if (key.name === 'ctrl+v' || (key.name === 'paste' && key.text === '')) this.#surface.pasteImage();
    else if (key.name !== 'paste' || !this.#surface.drop(key.text)) this.#edit(key);
  }

  #edit(key: Key): void {
    const before = this.#editor.text;
    if (key.name === 'enter') this.#editor.press(BACKSPACE);
    if (key.name === 'enter' || NEWLINE_KEYS.includes(key.name)) this.#editor.press('\n');
    else if (isInsertion(key)) this.#editor.paste(key.text);
    else if (key.text) this.#editor.type(key.text);
    else if (key.name) this.#editor.press(key.data);
    const text = this.#editor.text;
    // The cursor may have left what the menu would complete.
    if (text === before) {
      this.#menu.close();
      return;
    }
    this.#report(text);
    this.#afterBackslash = key.text === '\\' && !isInsertion(key);
    // A command recalled from history opens no menu, which would take the arrows that are going through history.
    const recalled = key.name === 'up' || key.name === 'down';
    const typed = this.#editor.beforeCursor;
    const narrowing = this.#menu.open && /\S$/.test(typed);
    const mayOffer = !recalled && !isInsertion(key) && !this.#surface.view.watching;
    if (mayOffer && (narrowing || invitesCompletion(typed))) void this.#menu.offer(typed);
    else this.#menu.close();
  }

  #enterLine(key: Key): void {
    const continued = key.text.endsWith('\\\n');
    this.#edit({ ...key, text: continued ? key.text : key.text.slice(0, -1) });
    if (!continued) this.#enter(false);
  }

  #take(text: string): void {
    this.#menu.close();
    this.#editor.complete(plainText(text));
    this.#report(this.#editor.text);
  }

  #report(text: string): void {
    this.#draft = text;
    this.#surface.type(text);
  }

  #enter(steer: boolean): void {
    const draft = this.#draft;
    this.#menu.close();
    if (steer) this.#surface.enter({ steer });
    else this.#surface.enter();
    const { view } = this.#surface;
    if (view.draft === '') this.remember(draft);
    // A command has left the start of another, to be picked from.
    if (!PROMPT.test(view.draft) || view.aside?.tone === 'warning') return;
    this.follow(view);
    void this.#menu.offer(view.draft);
  }
}

function placeholder({ editing, held, question, turn, tray }: View): string {
  if (tray.length > 0) return 'enter sends · backspace takes the last file out';
  if (editing) return 'enter withdraws the message';
  if (held || question) return '';
  return turn ? 'enter queues · ctrl-s steers' : '? for keys · / for commands · @ for files · ! for the shell';
}

/** One line that ends with the end of the holder's draft, which is where they are most likely typing. */
function drawWatching({ from, draft }: NonNullable<View['watching']>, width: number): Row {
  const label = `typing from ${sanitizeLine(from)}`;
  const text = sanitizeLine(draft.slice(-2 * width));
  if (text === '') return [dim(`${label} · enter takes the keyboard`)];
  const room = width - cells(label) - 2;
  if (cells(text) <= room) return [dim(`${label}: ${text}`)];
  const backwards = wrapExactly([span([...text].reverse().join(''))], room - 1)[0]?.[0]?.text ?? '';
  return [dim(`${label}: …${text.slice(-backwards.length)}`)];
}
