// The engine's copies of a conversation's drafts, so that another window can watch a draft or take it over.
import { Draft } from '@belay/conversation';
import { Alarm, type Clock, Refusal } from '@belay/wire';
import type { ConversationStore, StoredDraft } from '../store/conversation-store.ts';
import { UpdateFeed } from './update-feed.ts';

/** How many stored drafts are loaded and sent to windows. Older ones stay stored, and appear as these are used. */
const MAX_LOADED = 16;
/** Saving can be delayed, because each draft is already safe on its own device. */
const SAVE_MS = 1_000;
/** An emptied draft is kept this long, to tell a returning window that its text was sent from another window. */
const EMPTY_KEPT_MS = 30 * 24 * 60 * 60 * 1000;

export interface SharedDraft {
  readonly draft: Draft;
  readonly feed: UpdateFeed;
  at: number;
}

export class SharedDrafts {
  readonly #store: ConversationStore;
  readonly #clock: Clock;
  readonly #loaded = new Map<string, SharedDraft>();
  readonly #unsaved = new Set<SharedDraft>();
  readonly #save: Alarm;

  constructor(store: ConversationStore, clock: Clock) {
    this.#store = store;
    this.#clock = clock;
    this.#save = new Alarm(clock, () => this.save());
    for (const stored of store.drafts(MAX_LOADED)) this.#loaded.set(stored.id, restore(stored));
  }

  /** Lists the drafts that are not empty. */
  all(): Iterable<SharedDraft> {
    return this.#loaded.values();
  }

  /** Throws if the update is bad, after dropping the in-memory copy that the update may have damaged. */
  merge(id: string, update: Uint8Array): { readonly shared: SharedDraft; readonly changed: boolean } {
    const shared = this.#find(id);
    this.#loaded.delete(id);
    const unsaved = this.#unsaved.delete(shared);
    const change = shared.draft.merge(update);
    if (!shared.draft.empty) this.#loaded.set(id, shared);
    if (change || unsaved) this.#unsaved.add(shared);
    if (change) {
      shared.feed.advance(change);
      shared.at = this.#clock.now();
    }
    // Save an empty draft at once, because a device deletes its own copy when it learns that this one is empty.
    if (shared.draft.empty) this.save();
    else this.#save.ensure(SAVE_MS);
    return { shared, changed: change !== undefined };
  }

  save(): void {
    this.#save.clear();
    if (this.#unsaved.size === 0) return;
    try {
      this.#store.transaction('lazy', () => {
        for (const { draft, at } of this.#unsaved) {
          this.#store.saveDraft({ id: draft.id, at, data: draft.encode() }, draft.empty);
        }
        this.#store.deleteEmptyDrafts(this.#clock.now() - EMPTY_KEPT_MS);
      });
      this.#unsaved.clear();
    } catch (error) {
      // If the disk is full, the drafts stay in memory and on their devices.
      if (!(error instanceof Refusal)) throw error;
    }
  }

  #find(id: string): SharedDraft {
    const inMemory = this.#loaded.get(id) ?? [...this.#unsaved].find(({ draft }) => draft.id === id);
    return inMemory ?? restore(this.#store.draft(id) ?? { id, at: this.#clock.now() });
  }
}

function restore({ id, at, data }: Omit<StoredDraft, 'data'> & { readonly data?: Uint8Array }): SharedDraft {
  const draft = new Draft(id);
  if (data) draft.merge(data);
  return { draft, feed: new UpdateFeed(draft.doc), at };
}
