// The engine's copies of a conversation's drafts, so that another window can watch a draft or take it over.
import { Draft } from '@belay/conversation';
import { Alarm, type Clock, limitRefusals, Refusal } from '@belay/wire';
import type { ConversationStore, StoredDraft } from '../store/conversation-store.ts';
import { UpdateFeed } from './update-feed.ts';

/** How many stored drafts a window is sent when it opens. Older ones stay stored, and appear as these are used. */
const MAX_LISTED = 16;
const MAX_LOADED = 8;
/** Each window keeps within the limits of a draft, but their edits may merge into a larger one. */
const MERGED_DRAFTS = 4;
/** Saving can be delayed, because each draft is already safe on its own device. */
const SAVE_MS = 1_000;
/** An emptied draft is kept this long, to tell a returning window that its text was sent from another window. */
const EMPTY_KEPT_MS = 30 * 24 * 60 * 60 * 1000;

export interface SharedDraft {
  readonly draft: Draft;
  readonly feed: UpdateFeed;
  at: number;
}

/** A draft is in memory only for a moment after it is used, so that drafts cost no memory however many there are. */
export class SharedDrafts {
  readonly #store: ConversationStore;
  readonly #clock: Clock;
  readonly #loaded = new Map<string, SharedDraft>();
  readonly #unsaved = new Set<SharedDraft>();
  readonly #unloadTimer: Alarm;

  constructor(store: ConversationStore, clock: Clock) {
    this.#store = store;
    this.#clock = clock;
    this.#unloadTimer = new Alarm(clock, () => {
      this.save();
      if (this.#unsaved.size === 0) this.#loaded.clear();
    });
  }

  /** The ids of the newest drafts that are not empty. */
  list(): string[] {
    const ids = new Set(this.#store.draftIds(MAX_LISTED));
    for (const { draft } of this.#unsaved) {
      if (draft.empty) ids.delete(draft.id);
      else ids.add(draft.id);
    }
    return [...ids];
  }

  get(id: string): SharedDraft {
    this.#unloadTimer.ensure(SAVE_MS);
    const loaded = this.#loaded.get(id);
    if (loaded) return loaded;
    if (this.#loaded.size >= MAX_LOADED) this.#makeRoom();
    const shared = restore(this.#store.draft(id) ?? { id, at: this.#clock.now() });
    this.#loaded.set(id, shared);
    return shared;
  }

  /** Throws if the update is bad, after dropping the in-memory copy that the update may have damaged. */
  merge(id: string, update: Uint8Array): { readonly shared: SharedDraft; readonly changed: boolean } {
    const shared = this.get(id);
    this.#loaded.delete(id);
    const unsaved = this.#unsaved.delete(shared);
    const change = shared.draft.merge(update);
    if (!shared.draft.fits(MERGED_DRAFTS)) throw limitRefusals.draftTooLarge();
    this.#loaded.set(id, shared);
    if (change || unsaved) this.#unsaved.add(shared);
    if (change) {
      shared.feed.advance(change);
      shared.at = this.#clock.now();
    }
    // Save an empty draft at once, because a device deletes its own copy when it learns that this one is empty.
    if (shared.draft.empty) this.save();
    return { shared, changed: change !== undefined };
  }

  save(): void {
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

  close(): void {
    this.#unloadTimer.clear();
    this.save();
  }

  /** If the disk is full, this loses what is unsaved. A window that sends more then redials, and sends all of it. */
  #makeRoom(): void {
    this.save();
    this.#unsaved.clear();
    this.#loaded.clear();
  }
}

function restore({ id, at, data }: Omit<StoredDraft, 'data'> & { readonly data?: Uint8Array }): SharedDraft {
  const draft = new Draft(id);
  if (data) draft.merge(data);
  return { draft, feed: new UpdateFeed(draft.doc), at };
}
