// The windows that have a conversation open: sends them its changes, and receives their controls and drafts.
import { isWorking } from '@belay/conversation';
import {
  Alarm,
  type Clock,
  type EngineMessage,
  messageOf,
  Refusal,
  refusals,
  type Stream,
  untilNextBeat,
} from '@belay/wire';
import type { Transcript } from '../conversation/transcript.ts';
import type { PeerRole } from '../rpc/peer-roles.ts';
import type { ConversationStore } from '../store/conversation-store.ts';
import { ControlsGeneration } from './engine-controls.ts';
import { Presence } from './presence.ts';
import { SharedDrafts } from './shared-drafts.ts';
import type { Version } from './update-feed.ts';
import { WindowSync } from './window-sync.ts';

/** During a turn, each window gets a frame at least every two intervals, so it can detect a lost connection. */
const HEARTBEAT_MS = 1_000;
/** With more windows than this, joins and leaves are sent in batches, or their cost would grow quadratically. */
const BATCH_THRESHOLD = 16;
const BATCH_MS = 100;

export class OpenWindows {
  readonly transcript: Transcript;
  readonly presence: Presence;
  readonly drafts: SharedDrafts;
  generation: ControlsGeneration;
  readonly #store: ConversationStore;
  readonly #changed: () => void;
  readonly #clock: Clock;
  readonly #syncs = new Set<WindowSync>();
  readonly #heartbeatTimer: Alarm;
  readonly #batchTimer: Alarm;
  readonly #beatTimer: Alarm;

  /** `changed` is called when the transcript or the set of windows may have changed. */
  constructor(transcript: Transcript, store: ConversationStore, clock: Clock, changed: () => void) {
    this.transcript = transcript;
    this.generation = new ControlsGeneration(store.highestClaim());
    this.presence = new Presence(clock, {
      joined: (window, device) => this.#changeControls(() => this.generation.addWindow(window, device)),
      left: (window) => this.#changeControls(() => this.generation.removeWindow(window)),
    });
    this.#store = store;
    this.#changed = changed;
    this.#clock = clock;
    this.drafts = new SharedDrafts(store, clock);
    this.#beatTimer = new Alarm(clock, () => {
      for (const sync of this.#syncs) sync.sendWithDrafts();
    });
    this.#batchTimer = new Alarm(clock, () => this.sendChanges());
    this.#heartbeatTimer = new Alarm(clock, () => {
      if (!isWorking(transcript.status)) return;
      for (const { connection } of this.presence.connections()) connection.sendHeartbeat();
      this.#heartbeatTimer.set(HEARTBEAT_MS);
    });
  }

  get isEmpty(): boolean {
    return this.#syncs.size === 0;
  }

  /** Starts sending the conversation on `stream`. `vector` describes the live page that the window has, if any. */
  add(stream: Stream<EngineMessage>, vector: Version | undefined, { isRelayed }: PeerRole): WindowSync {
    const sync = new WindowSync(stream, this, vector, isRelayed);
    const sealed = vector ? undefined : this.transcript.recentSealedPage();
    if (sealed) stream.send({ type: 'sealed', data: sealed });
    for (const id of this.drafts.list()) sync.draftChanged(id);
    refuseBadData(() => sync.sendChanges());
    this.#syncs.add(sync);
    this.#sendOrBatch();
    return sync;
  }

  remove(sync: WindowSync): void {
    this.#syncs.delete(sync);
    this.#changed();
  }

  sendChanges(): void {
    for (const sync of this.#syncs) sync.sendChanges();
    if (isWorking(this.transcript.status)) this.#heartbeatTimer.ensure(HEARTBEAT_MS);
    this.#changed();
  }

  /** Returns the requests in the update. An update to an earlier generation is dropped, and its window resends it. */
  receiveControls(from: WindowSync, window: string, generation: string, update: Uint8Array): unknown[] {
    if (generation !== this.generation.id) return [];
    const claimBefore = this.generation.highestClaim;
    const requests = this.#changeControls(() =>
      refuseBadData(() => this.generation.applyWindowUpdate(window, from.identity, update)),
    );
    from.sendChanges();
    if (this.generation.highestClaim > claimBefore) this.#saveHighestClaim();
    return requests;
  }

  receiveDraft(from: WindowSync, id: string, update: Uint8Array): void {
    const { shared, changed } = refuseBadData(() => this.drafts.merge(id, update));
    // What came through a relay has had its beat. A draft that was sent must not be left for a window to adopt.
    const isDue = from.isRelayed || shared.draft.empty;
    for (const sync of changed ? this.#syncs : [from]) {
      sync.draftChanged(id);
      if (isDue || !sync.isRelayed) sync.sendWithDrafts();
      else this.#beatTimer.ensure(untilNextBeat(this.#clock));
    }
  }

  saveDrafts(): void {
    this.drafts.save();
  }

  reportStoreFailure(error: unknown): void {
    const sentence = messageOf(error);
    for (const { stream } of this.#syncs) if (!stream.congested) stream.send({ type: 'trouble', sentence });
  }

  endStreams(reason: Refusal): void {
    for (const { stream } of this.#syncs) stream.end(reason);
  }

  close(): void {
    this.#heartbeatTimer.clear();
    this.#batchTimer.clear();
    this.#beatTimer.clear();
    this.presence.close();
    this.drafts.close();
  }

  #changeControls<T>(change: () => T): T {
    try {
      return change();
    } finally {
      if (this.generation.isExhausted) this.generation = this.generation.next();
      this.#sendOrBatch();
    }
  }

  #sendOrBatch(): void {
    if (this.#syncs.size > BATCH_THRESHOLD) this.#batchTimer.ensure(BATCH_MS);
    else this.sendChanges();
  }

  /** Stored so that a window which opens after a restart outranks the windows that have yet to reconnect. */
  #saveHighestClaim(): void {
    try {
      this.#store.transaction('lazy', () => this.#store.setHighestClaim(this.generation.highestClaim));
    } catch (error) {
      this.reportStoreFailure(error);
    }
  }
}

/** Yjs throws many kinds of error on bad bytes. As a `garbled` refusal, they close only the sender's connection. */
function refuseBadData<T>(read: () => T): T {
  try {
    return read();
  } catch (error) {
    throw error instanceof Refusal ? error : refusals.garbled(messageOf(error));
  }
}
