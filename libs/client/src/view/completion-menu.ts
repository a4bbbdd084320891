// The state of the completion menu: when it opens, what it lists, and which item Enter or Tab picks.
import { opensMenu } from '../commands/completion.ts';
import type { Completion, Surface } from './surface-api.ts';

/** A command with an empty argument, as `/model` leaves in the composer for the user to complete. */
const COMMAND_PROMPT = /^\/\S+ $/;

const NONE = -1;

export class CompletionMenu {
  readonly #surface: Surface;
  readonly #changed: () => void;
  /** The text that the items complete. They stay on screen while newer ones load, so that the menu does not blink. */
  #text = '';
  #items: readonly Completion[] = [];
  #index = 0;
  #latestRequest = 0;

  constructor(surface: Surface, changed: () => void) {
    this.#surface = surface;
    this.#changed = changed;
  }

  get items(): readonly Completion[] {
    return this.#items;
  }

  /** The index of the highlighted item, or -1 if the items are only suggestions. */
  get index(): number {
    return this.#index;
  }

  get isOpen(): boolean {
    return this.#items.length > 0;
  }

  /** Lists the completions of the text before the cursor. If there is only one, it is passed to `onlyOne`. */
  open(text: string, onlyOne?: (item: Completion) => void): Promise<void> {
    return this.#load(text, (items) => {
      const exact = items.findIndex((item) => item.text.trim() === text && !item.fallback);
      this.#index = Math.max(0, exact);
      if (items[0] && items.length === 1) onlyOne?.(items[0]);
    });
  }

  /**
   * Like `typed`, for a surface that may have no Tab key, so it also lists any command's arguments. The user has not
   * asked for those, so none is highlighted, and Enter runs the command as it was typed.
   */
  suggest(text: string): void {
    const isPicking = opensMenu(text) || (this.#narrows(text) && this.#index !== NONE);
    if (isPicking) void this.open(text);
    else if (!/^\/.*$/.test(text)) this.close();
    else {
      void this.#load(text, () => {
        this.#index = NONE;
      });
    }
  }

  /** Call after each typed key, with the text before the cursor. Opens, narrows or closes the menu. */
  typed(text: string): void {
    if (this.#narrows(text) || opensMenu(text)) void this.open(text);
    else this.close();
  }

  /** Call after Enter. Opens the menu if the command that ran has left a prompt for its argument. */
  entered(): void {
    const { draft, notice } = this.#surface.view;
    this.close();
    if (COMMAND_PROMPT.test(draft) && notice?.tone !== 'warning') void this.open(draft);
  }

  /** The item that the key picks, given the text before the cursor. Undefined if the key should act as usual. */
  pick(key: 'enter' | 'tab', text: string): Completion | undefined {
    const index = key === 'tab' ? Math.max(0, this.#index) : this.#index;
    const item = text === this.#text ? this.#items[index] : undefined;
    // A path that has been typed in full needs no completing, so Enter sends the message.
    return key === 'enter' && !item?.next && item?.text === `${text} ` ? undefined : item;
  }

  move(by: number): void {
    const from = this.#index === NONE && by < 0 ? 0 : this.#index;
    this.#index = (from + by + this.#items.length) % this.#items.length;
    this.#changed();
  }

  close(): void {
    this.#latestRequest++;
    if (!this.isOpen) return;
    this.#items = [];
    this.#changed();
  }

  #narrows(text: string): boolean {
    return this.isOpen && /\S$/.test(text);
  }

  /** Keeps the highlight on its item, so that a key which is on its way picks what the user saw. */
  #reload(text: string): void {
    const highlighted = this.#items[this.#index]?.text;
    void this.#load(text, (items) => {
      if (this.#index !== NONE)
        this.#index = Math.max(
          0,
          items.findIndex((item) => item.text === highlighted),
        );
    });
  }

  async #load(text: string, loaded: (items: readonly Completion[]) => void): Promise<void> {
    const request = ++this.#latestRequest;
    const items = await this.#surface.complete(text, () => request === this.#latestRequest && this.#reload(text));
    if (request !== this.#latestRequest) return;
    this.#text = text;
    this.#items = items;
    loaded(items);
    this.#changed();
  }
}
