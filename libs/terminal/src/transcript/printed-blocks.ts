// How far the terminal's scrollback has a conversation. It is handed on to the window that follows a move.
import type { Block, NoticeBlock } from '@belay/client';

const keyOf = ({ id, text }: NoticeBlock): string => `${id} ${text}`;

export class PrintedBlocks {
  /** The id of the last block that is not a notice. */
  #through = Number.NEGATIVE_INFINITY;
  /** The notices after it. Those that end a copy share their ids with other blocks of the owner's transcript. */
  readonly #notices = new Set<string>();

  get isEmpty(): boolean {
    return this.#through < 0 && this.#notices.size === 0;
  }

  has(block: Block): boolean {
    return block.settled && (block.id <= this.#through || (block.kind === 'notice' && this.#notices.has(keyOf(block))));
  }

  add(block: Block): void {
    if (block.kind === 'notice') this.#notices.add(keyOf(block));
    else {
      this.#through = block.id;
      this.#notices.clear();
    }
  }

  clear(): void {
    this.#through = Number.NEGATIVE_INFINITY;
    this.#notices.clear();
  }
}
