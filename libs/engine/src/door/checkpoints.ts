// A conversation's checkpoints, for a window to pick from.
import type { Method } from './method.ts';

/** An older one can still be restored by its number. */
const MOST_LISTED = 500;

export const checkpoints: Method<'checkpoints'> = async ({ engine, stream }, { conversation }) => {
  const { id } = engine.options.store.named(conversation);
  const all = (await engine.options.checkpoints?.())?.list(id) ?? [];
  stream.send({ type: 'checkpoints', checkpoints: all.slice(0, MOST_LISTED) });
};
