// Keeps one window's replica up to date. While the window is behind it is sent nothing, and later one difference.
import { covers, LivePage } from '@belay/conversation';
import type { EngineMessage, Stream } from '@belay/wire';
import type { SharedDraft } from './drafts.ts';
import type { Feed, Version } from './feed.ts';
import type { Generation } from './generation.ts';

export interface Followed {
  readonly page: Feed;
  readonly generation: Generation;
}

export class Follower {
  readonly stream: Stream<EngineMessage>;
  /** Stands for it where it must be remembered after it has gone, so that its socket and pages can be freed. */
  readonly identity: symbol = Symbol();
  readonly #followed: Followed;
  readonly #changedDrafts = new Map<string, SharedDraft>();
  readonly #drafts = new Map<string, Version>();
  #page: { readonly feed?: Feed; readonly version: Version } | undefined;
  #controls: { readonly generation: Generation; readonly version: Version } | undefined;
  #waiting = false;

  /** `vector` is that of the live page which the window already has, if any. */
  constructor(stream: Stream<EngineMessage>, followed: Followed, vector: Version | undefined) {
    this.stream = stream;
    this.#followed = followed;
    this.#page = vector && { version: vector };
  }

  draftChanged(shared: SharedDraft): void {
    this.#changedDrafts.set(shared.draft.id, shared);
  }

  /** Sends whatever has changed. The controls come last: to a window, they mean that it has everything. */
  wake(): void {
    if (this.#waiting) return;
    if (this.stream.congested) {
      this.#waiting = true;
      void this.stream.drained().then(() => {
        this.#waiting = false;
        if (this.stream.open) this.wake();
      });
      return;
    }
    this.#sendPage();
    this.#sendDrafts();
    this.#sendControls();
  }

  #sendPage(): void {
    const feed = this.#followed.page;
    const had = this.#page;
    if (had?.version === feed.version) return;
    this.#page = { feed, version: feed.version };
    // Each page has writers of its own, so a vector from another page, or from a lost tail, is never covered.
    const resumes = had && (had.feed === feed || covers(feed.doc, had.version));
    if (resumes) this.stream.send({ type: 'live', data: LivePage.message(feed.since(had.version)) });
    else this.stream.send({ type: 'page', data: feed.since(undefined) });
  }

  #sendDrafts(): void {
    for (const [id, { draft, feed, at }] of this.#changedDrafts) {
      this.stream.send({ type: 'draft', id, at, empty: draft.empty, data: feed.since(this.#drafts.get(id)) });
      // A window forgets a draft that is empty, so it will need the whole of it again.
      if (draft.empty) this.#drafts.delete(id);
      else this.#drafts.set(id, feed.version);
    }
    this.#changedDrafts.clear();
  }

  #sendControls(): void {
    const { generation } = this.#followed;
    const { feed } = generation;
    const had = this.#controls;
    if (had?.version === feed.version) return;
    this.#controls = { generation, version: feed.version };
    if (had?.generation === generation) this.stream.send({ type: 'controls', data: feed.since(had.version) });
    else this.stream.send({ type: 'generation', generation: generation.id, data: feed.since(undefined) });
  }
}
