// The rules of the queue: messages that the engine has and has not yet taken.
import type { Queued } from './status.ts';

export const MAX_QUEUE = 100;

/** An edit takes the place of the version that it replaces. Anything else goes last. */
export function enqueue(queue: readonly Queued[], message: Queued, replaces: readonly string[]): Queued[] {
  const place = queue.findIndex(({ id }) => replaces.includes(id));
  return without(queue, replaces).toSpliced(place < 0 ? queue.length : place, 0, message);
}

export function without(queue: readonly Queued[], ids: readonly string[]): Queued[] {
  return queue.filter(({ id }) => !ids.includes(id));
}
