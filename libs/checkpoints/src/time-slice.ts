// Keeps a long synchronous loop from blocking the engine.
import { setImmediate } from 'node:timers/promises';
import { awaitAll } from './git/git.ts';

const SLICE_MS = 10;
const BATCH_SIZE = 100;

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

/** Works on a batch of items at once, so that their merges or writes overlap. After a failure, no batch is started. */
export async function mapInBatches<Item, Result>(
  items: readonly Item[],
  work: (item: Item) => Promise<Result>,
  signal?: AbortSignal,
  size: number = BATCH_SIZE,
): Promise<Result[]> {
  const results: Result[] = [];
  for await (const batch of timeSlice(inBatches(items, size), signal))
    results.push(...(await awaitAll(batch.map(work))));
  return results;
}
