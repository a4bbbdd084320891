// A list to choose from, narrowed by typing.
import { hasWords, sanitizeLine } from '@belay/client';
import type { Key } from './keys.ts';
import { dim, type Row, spaces, span, widthOf } from './row.ts';
import { type Frame, Screen } from './screen.ts';
import { Tty, type TtyOptions } from './tty.ts';
import { fit } from './wrap.ts';

export interface PickItem {
  readonly label: string;
  readonly detail: string;
}

const MOST_ROWS = 12;
const WIDEST = 100;

/** Resolves to the chosen item's index in `items`, or to nothing if the person backs out. */
export function pick(items: readonly PickItem[], title: string, options: TtyOptions = {}): Promise<number | undefined> {
  return new Promise((resolve) => {
    const list = new List(items);
    const paint = (): void => screen.paint(list.draw(title, Math.min(WIDEST, screen.width), screen.height));
    const finish = (index?: number): void => {
      tty.close();
      resolve(index);
    };
    const tty = new Tty(options, {
      input(key: Key): void {
        if (['escape', 'ctrl+c', 'ctrl+d'].includes(key.name)) finish();
        else if (key.name === 'enter' && list.selected !== undefined) finish(list.selected);
        else if (key.name === 'ctrl+z') tty.suspend();
        else {
          list.press(key);
          paint();
        }
      },
      redraw: paint,
      leaving: () => screen.erase(),
      hangUp: () => finish(),
    });
    const screen = new Screen(tty);
    tty.open();
    paint();
  });
}

class List {
  readonly #all: readonly { readonly index: number; readonly item: PickItem; readonly text: string }[];
  #matches: readonly { readonly index: number; readonly item: PickItem }[];
  #filter = '';
  #at = 0;
  #top = 0;

  constructor(items: readonly PickItem[]) {
    this.#all = items.map((item, index) => ({ index, item, text: `${item.label} ${item.detail}` }));
    this.#matches = this.#all;
  }

  get selected(): number | undefined {
    return this.#matches[this.#at]?.index;
  }

  press({ name, text }: Key): void {
    if (name === 'up' || name === 'ctrl+p') this.#move(-1);
    else if (name === 'down' || name === 'ctrl+n') this.#move(1);
    else if (name === 'pageUp') this.#move(-MOST_ROWS);
    else if (name === 'pageDown') this.#move(MOST_ROWS);
    else if (name === 'backspace') this.#narrow(this.#filter.replace(/.$/u, ''));
    else if (name === 'ctrl+w') this.#narrow(this.#filter.replace(/\S*\s*$/, ''));
    else if (name === 'ctrl+u') this.#narrow('');
    else if (text) this.#narrow(this.#filter + text.replace(/\s/g, ' '));
  }

  draw(title: string, width: number, height: number): Frame {
    const count = Math.max(1, Math.min(MOST_ROWS, height - 3));
    this.#top = Math.min(this.#at, Math.max(this.#top, this.#at - count + 1));
    const shown = this.#matches.slice(this.#top, this.#top + count);
    const rows = shown.map(({ item }, row) => drawItem(item, this.#top + row === this.#at, width));
    const prompt = [span('› ', 'bold', 'cyan'), span(this.#filter)];
    const place = rows.length > 0 ? `${this.#at + 1} of ${this.#matches.length} · enter opens` : 'nothing matches';
    return {
      live: [
        [span(title, 'bold')],
        this.#filter ? prompt : [...prompt, dim('type to filter')],
        ...rows,
        [dim(`  ${place} · esc cancels`)],
      ],
      cursor: { row: 1, column: Math.min(width, widthOf(prompt)) },
    };
  }

  #move(by: number): void {
    this.#at = Math.max(0, Math.min(this.#matches.length - 1, this.#at + by));
  }

  #narrow(filter: string): void {
    this.#filter = filter;
    this.#matches = this.#all.filter(({ text }) => hasWords(text, filter));
    this.#at = 0;
  }
}

function drawItem(item: PickItem, selected: boolean, width: number): Row {
  const text = sanitizeLine(item.label);
  const detail = fit([dim(sanitizeLine(item.detail))], Math.floor(width / 2));
  const room = width - widthOf(detail);
  const label = fit([selected ? span(`▸ ${text}`, 'bold', 'cyan') : span(`  ${text}`)], room - 2);
  return [...label, spaces(room - widthOf(label)), ...detail];
}
