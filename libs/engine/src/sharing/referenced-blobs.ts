// Decides whether a transcript refers to a blob. A conversation's store has others too: withdrawn messages, and after
// a rewind the pages that its ancestor had beyond that point.
import { setImmediate } from 'node:timers/promises';
import { clipSchema, type Page, readPage } from '@belay/conversation';
import type { Conversation } from '../conversation/conversation.ts';

export class ReferencedBlobs {
  readonly #hashes = new Set<string>();
  readonly #pagesRead = new Set<number>();

  /** Reads back from the end only as far as it must, and each sealed page once. */
  async has({ transcript, store }: Conversation, hash: string): Promise<boolean> {
    if (this.#hashes.has(hash)) return true;
    const live = transcript.readLive();
    this.#add(live);
    for (let number = live.number - 1; number >= 0 && !this.#hashes.has(hash); number--) {
      const sealed = this.#pagesRead.has(number) ? undefined : store.page(number);
      if (!sealed) continue;
      this.#add(readPage(sealed));
      this.#pagesRead.add(number);
      await setImmediate();
    }
    return this.#hashes.has(hash);
  }

  #add({ previous, entries }: Page): void {
    if (previous) this.#hashes.add(previous);
    for (const value of entries.flatMap((entry): unknown[] => Object.values(entry))) {
      const whole = typeof value === 'object' ? clipSchema.safeParse(value).data?.whole : undefined;
      if (whole) this.#hashes.add(whole.hash);
    }
  }
}
