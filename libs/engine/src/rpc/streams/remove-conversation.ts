// Removes a conversation and frees its space, and lists removals so that devices can delete their replicas.
import { once } from 'node:events';
import { existsSync } from 'node:fs';
import { readdir, rm } from 'node:fs/promises';
import { join } from 'node:path';
import { setImmediate } from 'node:timers/promises';
import { refusals } from '@belay/wire';
import { contains } from '@belay/workspace';
import { startProcess } from '@belay/workspace/processes';
import type { StreamContext, StreamHandler } from '../handler.ts';

const REMOVALS_PER_MESSAGE = 1_000;

type SweepNeeds = 'store' | 'home' | 'settings' | 'checkpoints';

export const removeConversation: StreamHandler<'remove', 'clock' | 'conversations' | SweepNeeds> = (context, request) =>
  context.caller.withHeartbeat(async () => {
    const { store, clock, conversations, stream } = context;
    const { conversation, force } = request;
    const summary = store.getByPrefix(conversation);
    const { transcript, turns, jobs } = conversations.get(summary);
    const { turn, queue } = transcript.status;
    if (!force && (turn || queue.length > 0)) throw refusals.inUse(conversation, turn ? 'a turn' : 'queued messages');
    if (!force && jobs.isAnyRunning) throw refusals.inUse(conversation, 'a running job');
    const queued = queue.map(({ body }) => transcript.expand(body));
    if (turn) turns.stop(turn.id);
    const erase = (): void => store.lineage.remove(summary, clock.now());
    await conversations.remove(summary.id, refusals.removed(summary.id), erase);
    stream.send({ type: 'removed', conversation: summary.id, title: summary.title, queued });
    await sweep(context);
  });

export const listRemovals: StreamHandler<'removals', 'lifecycle' | 'log' | SweepNeeds> = async (context, { after }) => {
  const { store, lifecycle, log, stream } = context;
  for (let last = after; stream.open; await stream.drained()) {
    const rows = store.lineage.removedAfter(last, REMOVALS_PER_MESSAGE);
    if (rows.length === 0) break;
    last = rows.at(-1)?.number ?? last;
    stream.send({ type: 'removals', conversations: rows.map(({ id }) => id), last });
  }
  // Every window sends this request, so a sweep that a crash interrupted is finished soon after the restart.
  if (store.lineage.unswept().some(({ at }) => at < lifecycle.startedAt)) sweep(context).catch(log);
};

/** Deletes the rows, files and checkpoints of removed conversations. Each step is safe to repeat. */
async function sweep({ store, home, settings, checkpoints }: StreamContext<SweepNeeds>): Promise<void> {
  for (const { id, workspace } of store.lineage.unswept()) {
    for (const _ of store.lineage.sweep(id)) await setImmediate();
    store.grants.forgetConversation(id);
    const folder = home.conversation(id);
    await makeRemovable(join(folder, 'sandbox'));
    await deleteExcept(folder, store.lineage.filesUnder(folder));
    await (await checkpoints?.())?.forget(id, workspace, settings(undefined));
    await store.shrink();
    store.lineage.markSwept(id);
  }
}

/** Tools such as Go's leave read-only folders in the sandbox's private home. `chmod -R` follows no link in it. */
async function makeRemovable(folder: string): Promise<void> {
  if (!existsSync(folder)) return;
  const child = startProcess({ program: '/bin/chmod', args: ['-R', 'u+rwX', folder], env: {} });
  child.stderr.resume();
  await once(child, 'close');
}

async function deleteExcept(path: string, keep: readonly string[]): Promise<void> {
  const inside = keep.filter((file) => contains(path, file));
  if (inside.length === 0) return rm(path, { recursive: true, force: true });
  if (inside.includes(path)) return;
  for (const name of await readdir(path).catch(() => [])) await deleteExcept(join(path, name), inside);
}
