// The engine's copy of the controls. They live in memory alone, and are replaced when they grow large or go bad.
import { Controls, capture, type Device, newId, type Present } from '@belay/conversation';
import * as Y from 'yjs';
import { Feed } from './feed.ts';

const MIN_BUDGET_BYTES = 64 * 1024;

export class Generation {
  readonly id: string = newId();
  readonly feed: Feed;
  readonly #controls: Controls;
  /** Kept beside the document, so that a bad update cannot change what is carried forward. */
  readonly #present: Map<string, Present>;
  /** Which connection owns each Yjs writer. One that wrote under another's could silence that one's updates. */
  readonly #writers = new Map<number, symbol>();
  #highestClaim: number;
  #budget: number;

  constructor(highestClaim: number, present: ReadonlyMap<string, Present> = new Map()) {
    this.#highestClaim = highestClaim;
    this.#present = new Map(present);
    this.#controls = Controls.begin(highestClaim, present.values());
    this.#writers.set(this.#controls.doc.clientID, Symbol());
    this.feed = new Feed(this.#controls.doc);
    this.#budget = Math.max(MIN_BUDGET_BYTES, 2 * this.feed.since(undefined).length);
  }

  get highestClaim(): number {
    return this.#highestClaim;
  }

  get spent(): boolean {
    return this.#budget < 0;
  }

  next(): Generation {
    return new Generation(this.#highestClaim, this.#present);
  }

  arrive(window: string, device: Device): void {
    this.#present.set(window, { claim: 0, draft: '', ...this.#present.get(window), window, device });
    this.#changed(capture(this.#controls.doc, () => this.#controls.arrive(window, device)));
  }

  leave(window: string): void {
    this.#present.delete(window);
    this.#changed(capture(this.#controls.doc, () => this.#controls.leave(window)));
  }

  /** Returns the requests in the update. Throws if it is bad, and is spent if that may have left a mark. */
  admit(window: string, connection: symbol, update: Uint8Array): unknown[] {
    for (const { id } of Y.decodeUpdate(update).structs) {
      if ((this.#writers.get(id.client) ?? connection) !== connection) throw new Error("another window's update");
      this.#writers.set(id.client, connection);
    }
    try {
      const { requests, merged } = this.#controls.admit(window, update);
      this.#changed(merged);
      this.#seated(window);
      return requests;
    } catch (error) {
      this.#budget = -1;
      throw error;
    }
  }

  #seated(window: string): void {
    const present = this.#present.get(window);
    const seat = this.#controls.seat(window);
    if (!present || !seat) return;
    this.#present.set(window, { ...present, ...seat });
    this.#highestClaim = Math.max(this.#highestClaim, seat.claim);
  }

  #changed(update: Uint8Array | undefined): void {
    if (!update) return;
    this.feed.advance(update);
    this.#budget -= update.length;
  }
}
