// Keeps a long synchronous loop from blocking the engine.
import { setImmediate } from 'node:timers/promises';

const SLICE_MS = 10;

/** Iterates over items that each block briefly, and lets the event loop run every few milliseconds. */
export async function* timeSlice<Item>(items: Iterable<Item>, signal?: AbortSignal): AsyncGenerator<Item> {
  let since = performance.now();
  for (const item of items) {
    yield item;
    if (performance.now() - since < SLICE_MS) continue;
    await setImmediate();
    signal?.throwIfAborted();
    since = performance.now();
  }
}

export function* inBatches<Item>(items: readonly Item[], size: number): Generator<Item[]> {
  for (let at = 0; at < items.length; at += size) yield items.slice(at, at + size);
}
