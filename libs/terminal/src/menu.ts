// The completions on offer under the composer.
import { type Completion, type Surface, sanitizeLine } from '@belay/client';
import { cells, dim, type Row, spaces, span } from './row.ts';

const MOST_ROWS = 8;

export class Menu {
  readonly #surface: Surface;
  readonly #changed: () => void;
  #items: readonly Completion[] = [];
  #index = 0;
  #request = 0;
  #stale = false;

  constructor(surface: Surface, changed: () => void) {
    this.#surface = surface;
    this.#changed = changed;
  }

  /** Nothing while the rows shown are for earlier text: they stay only so that the menu does not blink. */
  get selected(): Completion | undefined {
    return this.#stale ? undefined : this.#items[this.#index];
  }

  get open(): boolean {
    return this.#items.length > 0;
  }

  /** Offers what `text` could become. A lone completion goes straight to `take`, if that is given. */
  async offer(text: string, take?: (only: Completion) => void): Promise<void> {
    const request = ++this.#request;
    this.#stale = true;
    const items = await this.#surface.complete(text);
    if (request !== this.#request) return;
    const exact = items.findIndex((item) => item.text.trim() === text && !item.fallback);
    this.#items = items;
    this.#index = Math.max(0, exact);
    this.#stale = false;
    if (items[0] && items.length === 1) take?.(items[0]);
    this.#changed();
  }

  close(): void {
    this.#request++;
    this.#items = [];
  }

  move(by: number): void {
    this.#index = (this.#index + by + this.#items.length) % this.#items.length;
  }

  draw(width: number): Row[] {
    const first = Math.max(0, this.#index - MOST_ROWS + 1);
    const shown = this.#items.slice(first, first + MOST_ROWS);
    const column = Math.max(0, ...shown.map(({ label }) => cells(sanitizeLine(label))));
    const rows = shown.map((item, index): Row => {
      // Of a path that is too long, the end says most.
      const whole = sanitizeLine(item.label);
      const label = whole.length > width - 2 ? `…${whole.slice(3 - width).toWellFormed()}` : whole;
      const name = first + index === this.#index ? span(`▸ ${label}`, 'bold', 'cyan') : span(`  ${label}`);
      return item.description ? [name, spaces(column - cells(label) + 2), dim(item.description)] : [name];
    });
    const below = this.#items.length - first - shown.length;
    return below > 0 ? [...rows, [dim(`  ↓ ${below} more`)]] : rows;
  }
}
