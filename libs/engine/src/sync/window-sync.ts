// Keeps one window's replica up to date. A congested window is sent nothing, and later a single diff (T1).
import { covers, LivePage } from '@belay/conversation';
import type { EngineMessage, Stream } from '@belay/wire';
import type { ControlsGeneration } from './engine-controls.ts';
import type { SharedDraft } from './shared-drafts.ts';
import type { UpdateFeed, Version } from './update-feed.ts';

interface SyncedDocuments {
  readonly transcript: { readonly feed: UpdateFeed };
  readonly generation: ControlsGeneration;
}

export class WindowSync {
  readonly stream: Stream<EngineMessage>;
  /** Identifies this stream in maps that outlive it, without keeping its socket and pages in memory. */
  readonly identity: symbol = Symbol();
  readonly #documents: SyncedDocuments;
  readonly #changedDrafts = new Map<string, SharedDraft>();
  readonly #drafts = new Map<string, Version>();
  #page: { readonly feed?: UpdateFeed; readonly version: Version } | undefined;
  #controls: { readonly generation: ControlsGeneration; readonly version: Version } | undefined;
  #waiting = false;

  /** `vector` is the state vector of the live page that the window already has, if any. */
  constructor(stream: Stream<EngineMessage>, documents: SyncedDocuments, vector: Version | undefined) {
    this.stream = stream;
    this.#documents = documents;
    this.#page = vector && { version: vector };
  }

  draftChanged(shared: SharedDraft): void {
    this.#changedDrafts.set(shared.draft.id, shared);
  }

  /** Sends whatever has changed. The controls go last, because a window takes them as the sign that it is in sync. */
  sendChanges(): void {
    if (this.#waiting) return;
    if (this.stream.congested) {
      this.#waiting = true;
      void this.stream.drained().then(() => {
        this.#waiting = false;
        if (this.stream.open) this.sendChanges();
      });
      return;
    }
    this.#sendPage();
    this.#sendDrafts();
    this.#sendControls();
  }

  #sendPage(): void {
    const feed = this.#documents.transcript.feed;
    const sent = this.#page;
    if (sent?.version === feed.version) return;
    this.#page = { feed, version: feed.version };
    // Each page has its own Yjs writers, so a vector from another page, or with text lost in a crash, is not covered.
    const resumes = sent && (sent.feed === feed || covers(feed.doc, sent.version));
    if (resumes) this.stream.send({ type: 'live', data: LivePage.encodeUpdate(feed.since(sent.version)) });
    else this.stream.send({ type: 'page', data: feed.since(undefined) });
  }

  #sendDrafts(): void {
    for (const [id, { draft, feed, at }] of this.#changedDrafts) {
      this.stream.send({ type: 'draft', id, at, empty: draft.empty, data: feed.since(this.#drafts.get(id)) });
      // A window forgets an empty draft, so it will need the whole document next time.
      if (draft.empty) this.#drafts.delete(id);
      else this.#drafts.set(id, feed.version);
    }
    this.#changedDrafts.clear();
  }

  #sendControls(): void {
    const { generation } = this.#documents;
    const { feed } = generation;
    const sent = this.#controls;
    if (sent?.version === feed.version) return;
    this.#controls = { generation, version: feed.version };
    if (sent?.generation === generation) this.stream.send({ type: 'controls', data: feed.since(sent.version) });
    else this.stream.send({ type: 'generation', generation: generation.id, data: feed.since(undefined) });
  }
}
