// The engine's copies of the drafts, from which another window can watch one or take it up.
import { Draft } from '@belay/conversation';
import { Alarm, type Clock, Refusal } from '@belay/wire';
import type { Ledger, StoredDraft } from '../store/ledger.ts';
import { Feed } from './feed.ts';

/** How many drafts of windows that are gone are on offer. Older ones stay stored, and come up as these are used. */
const ON_OFFER = 16;
/** Each draft is safe on its device already, so this copy can lag. */
const SAVE_MS = 1_000;
/** An emptied draft is kept this long, to tell a window that comes back that its text was sent from elsewhere. */
const EMPTY_KEPT_MS = 30 * 24 * 60 * 60 * 1000;

export interface SharedDraft {
  readonly draft: Draft;
  readonly feed: Feed;
  at: number;
}

export class Drafts {
  readonly #ledger: Ledger;
  readonly #clock: Clock;
  readonly #loaded = new Map<string, SharedDraft>();
  readonly #unsaved = new Set<SharedDraft>();
  readonly #save: Alarm;

  constructor(ledger: Ledger, clock: Clock) {
    this.#ledger = ledger;
    this.#clock = clock;
    this.#save = new Alarm(clock, () => this.save());
    for (const stored of ledger.drafts(ON_OFFER)) this.#loaded.set(stored.id, restore(stored));
  }

  /** Those with text in them. */
  all(): Iterable<SharedDraft> {
    return this.#loaded.values();
  }

  /** Throws if the update is bad, and then forgets the copy that it touched. */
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
    // A device drops its own copy when it hears that this one is empty.
    if (shared.draft.empty) this.save();
    else this.#save.ensure(SAVE_MS);
    return { shared, changed: change !== undefined };
  }

  save(): void {
    this.#save.clear();
    if (this.#unsaved.size === 0) return;
    try {
      this.#ledger.transaction('lazy', () => {
        for (const { draft, at } of this.#unsaved) {
          this.#ledger.saveDraft({ id: draft.id, at, data: draft.encode() }, draft.empty);
        }
        this.#ledger.forgetEmptyDrafts(this.#clock.now() - EMPTY_KEPT_MS);
      });
      this.#unsaved.clear();
    } catch (error) {
      // With a full disk they stay in memory, and on their devices.
      if (!(error instanceof Refusal)) throw error;
    }
  }

  #find(id: string): SharedDraft {
    const inMemory = this.#loaded.get(id) ?? [...this.#unsaved].find(({ draft }) => draft.id === id);
    return inMemory ?? restore(this.#ledger.draft(id) ?? { id, at: this.#clock.now() });
  }
}

function restore({ id, at, data }: Omit<StoredDraft, 'data'> & { readonly data?: Uint8Array }): SharedDraft {
  const draft = new Draft(id);
  if (data) draft.merge(data);
  return { draft, feed: new Feed(draft.doc), at };
}
