// The engine's copy of the controls. It lives only in memory, and is replaced by a new generation when it grows large
// or a bad update damages it (C4).
import { Controls, capture, type Device, newId, type Present } from '@belay/conversation';
import * as Y from 'yjs';
import { UpdateFeed } from './update-feed.ts';

const MIN_BUDGET_BYTES = 64 * 1024;
/** A new writer uses up some of the budget, even if its update changes nothing. */
const WRITER_BYTES = 8;

export class ControlsGeneration {
  readonly id: string = newId();
  readonly feed: UpdateFeed;
  readonly #controls: Controls;
  /** Kept outside the document, so that a bad update cannot change what the next generation starts with. */
  readonly #present: Map<string, Present>;
  /** The connection that owns each Yjs client id. Writing under another's id could suppress that window's updates. */
  readonly #writers = new Map<number, symbol>();
  #highestClaim: number;
  #budget: number;

  constructor(highestClaim: number, present: ReadonlyMap<string, Present> = new Map()) {
    this.#highestClaim = highestClaim;
    this.#present = new Map(present);
    this.#controls = Controls.begin(highestClaim, present.values());
    this.#writers.set(this.#controls.doc.clientID, Symbol());
    this.feed = new UpdateFeed(this.#controls.doc);
    this.#budget = Math.max(MIN_BUDGET_BYTES, 2 * this.feed.since(undefined).length);
  }

  get highestClaim(): number {
    return this.#highestClaim;
  }

  get isExhausted(): boolean {
    return this.#budget < 0;
  }

  next(): ControlsGeneration {
    return new ControlsGeneration(this.#highestClaim, this.#present);
  }

  addWindow(window: string, device: Device): void {
    this.#present.set(window, { claim: 0, draft: '', ...this.#present.get(window), window, device });
    this.#changed(capture(this.#controls.doc, () => this.#controls.addWindow(window, device)));
  }

  removeWindow(window: string): void {
    this.#present.delete(window);
    this.#changed(capture(this.#controls.doc, () => this.#controls.removeWindow(window)));
  }

  /** Returns the update's requests. Throws if the update is bad, and exhausts the generation if it may be damaged. */
  applyWindowUpdate(window: string, connection: symbol, update: Uint8Array): unknown[] {
    for (const { id } of Y.decodeUpdate(update).structs) {
      if ((this.#writers.get(id.client) ?? connection) !== connection) throw new Error("another window's update");
      if (!this.#writers.has(id.client)) this.#budget -= WRITER_BYTES;
      this.#writers.set(id.client, connection);
    }
    try {
      const { requests, merged } = this.#controls.applyWindowUpdate(window, update);
      this.#changed(merged);
      this.#recordClaim(window);
      return requests;
    } catch (error) {
      this.#budget = -1;
      throw error;
    }
  }

  #recordClaim(window: string): void {
    const present = this.#present.get(window);
    const claim = this.#controls.getClaim(window);
    if (!present || !claim) return;
    this.#present.set(window, { ...present, ...claim });
    this.#highestClaim = Math.max(this.#highestClaim, claim.claim);
  }

  #changed(update: Uint8Array | undefined): void {
    if (!update) return;
    this.feed.advance(update);
    this.#budget -= update.length;
  }
}
