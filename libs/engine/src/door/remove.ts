// Removes a conversation and reclaims its space, and tells devices which have gone so that they can do the same.
import { readdir, rm } from 'node:fs/promises';
import { join } from 'node:path';
import { setImmediate } from 'node:timers/promises';
import { refusals } from '@belay/wire';
import { contains } from '@belay/workspace';
import type { Engine } from '../engine.ts';
import { beating } from './beating.ts';
import type { Method } from './method.ts';

const REMOVALS_AT_ONCE = 1_000;

export const remove: Method<'remove'> = (call, { conversation, force }) =>
  beating(call, async () => {
    const { engine, stream } = call;
    const { store, clock } = engine.options;
    const summary = store.named(conversation);
    const { transcript, turns } = engine.conversations.get(summary);
    const { turn, queue } = transcript.status;
    if (!force && (turn || queue.length > 0)) throw refusals.inUse(conversation, turn ? 'a turn' : 'queued messages');
    const queued = queue.map(({ body }) => transcript.expand(body));
    if (turn) turns.stop(turn.id);
    await engine.conversations.remove(summary.id, refusals.removed(summary.id), () =>
      store.lineage.remove(summary, clock.now()),
    );
    stream.send({ type: 'removed', conversation: summary.id, title: summary.title, queued });
    await sweep(engine);
  });

export const removals: Method<'removals'> = async ({ engine, stream }, { after }) => {
  const { store, log } = engine.options;
  for (let last = after; stream.open; await stream.drained()) {
    const rows = store.lineage.removedAfter(last, REMOVALS_AT_ONCE);
    if (rows.length === 0) break;
    last = rows.at(-1)?.number ?? last;
    stream.send({ type: 'removals', conversations: rows.map(({ id }) => id), last });
  }
  // Every window asks, so a sweep that a crash cut short is finished soon after.
  if (store.lineage.unswept().some(({ at }) => at < engine.started)) sweep(engine).catch(log);
};

/** Each step can be done twice. */
async function sweep({ options }: Engine): Promise<void> {
  const { store, home } = options;
  for (const { id, workspace } of store.lineage.unswept()) {
    for (const _ of store.lineage.sweep(id)) await setImmediate();
    const folder = home.conversation(id);
    await prune(folder, store.lineage.filesUnder(folder));
    await (await options.checkpoints?.())?.forget(id, workspace, options.settings(undefined));
    await store.shrink();
    store.lineage.markSwept(id);
  }
}

/** Deletes all of `path` but the files to keep. */
async function prune(path: string, keep: readonly string[]): Promise<void> {
  const inside = keep.filter((file) => contains(path, file));
  if (inside.length === 0) return rm(path, { recursive: true, force: true });
  if (inside.includes(path)) return;
  for (const name of await readdir(path).catch(() => [])) await prune(join(path, name), inside);
}
