// Keeps one window's replica up to date. A congested window is sent nothing, and later a single diff (T1).
import { covers, LivePage } from '@belay/conversation';
import { type EngineMessage, limitRefusals, type Stream } from '@belay/wire';
import type { ControlsGeneration } from './engine-controls.ts';
import type { SharedDrafts } from './shared-drafts.ts';
import type { UpdateFeed, Version } from './update-feed.ts';

/** A window is sent the whole of any other draft. */
const MAX_DRAFT_VERSIONS = 16;
const MAX_VERSION_BYTES = 1024;
/** The most changed drafts, or comments, that may wait for one window. */
export const MAX_BEHIND = 1_000;

interface SyncedDocuments {
  readonly transcript: { readonly feed: UpdateFeed };
  readonly generation: ControlsGeneration;
  readonly drafts: SharedDrafts;
}

export class WindowSync {
  readonly stream: Stream<EngineMessage>;
  readonly isRelayed: boolean;
  /** Identifies this stream in maps that outlive it, without keeping its socket and pages in memory. */
  readonly identity: symbol = Symbol();
  readonly #documents: SyncedDocuments;
  readonly #changedDrafts = new Set<string>();
  readonly #drafts = new Map<string, Version>();
  #page: { readonly feed?: UpdateFeed; readonly version: Version } | undefined;
  #controls: { readonly generation: ControlsGeneration; readonly version: Version } | undefined;
  #waiting = false;
  #areDraftsDue = false;

  /** `vector` is the state vector of the live page that the window already has, if any. */
  constructor(
    stream: Stream<EngineMessage>,
    documents: SyncedDocuments,
    vector: Version | undefined,
    isRelayed: boolean,
  ) {
    this.stream = stream;
    this.isRelayed = isRelayed;
    this.#documents = documents;
    this.#page = vector && { version: vector };
  }

  /** The draft goes with the next `sendWithDrafts`, or before the next change to the controls, such as a hand-off. */
  draftChanged(id: string): void {
    if (this.#changedDrafts.size < MAX_BEHIND) this.#changedDrafts.add(id);
    else this.stream.end(limitRefusals.tooFarBehind(MAX_BEHIND, 'drafts'));
  }

  sendWithDrafts(): void {
    this.#areDraftsDue = true;
    this.sendChanges();
  }

  /** Sends whatever has changed. The controls go last, because a window takes them as the sign that it is in sync. */
  sendChanges(): void {
    if (this.#waiting || !this.stream.open) return;
    if (this.stream.congested) {
      this.#waiting = true;
      void this.stream.drained().then(() => {
        this.#waiting = false;
        this.sendChanges();
      });
      return;
    }
    this.#sendPage();
    this.#areDraftsDue ||= this.#controls?.version !== this.#documents.generation.feed.version;
    if (this.#areDraftsDue) this.#sendDrafts();
    if (this.#areDraftsDue) this.sendChanges();
    else this.#sendControls();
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

  /** The drafts stay due if the stream becomes congested before the last one. */
  #sendDrafts(): void {
    for (const id of this.#changedDrafts) {
      if (this.stream.congested) return;
      const { draft, feed, at } = this.#documents.drafts.get(id);
      const data = feed.since(this.#drafts.get(id));
      this.#changedDrafts.delete(id);
      this.stream.send({ type: 'draft', id, at, empty: draft.empty, data }, { isPadded: this.isRelayed });
      this.#drafts.delete(id);
      if (this.#drafts.size >= MAX_DRAFT_VERSIONS) this.#drafts.clear();
      // A window forgets an empty draft, so it will need the whole document next time.
      if (!draft.empty && feed.version.length <= MAX_VERSION_BYTES) this.#drafts.set(id, feed.version);
    }
    this.#areDraftsDue = false;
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
