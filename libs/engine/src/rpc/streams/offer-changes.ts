// Offers a conversation's changes to a device that applies them to a checkout of its own. Nothing changes here.
import { offerReplies, refusals, toOfferPages } from '@belay/wire';
import { assertNotMoved } from '../assert-not-moved.ts';
import type { StreamContext, StreamHandler } from '../handler.ts';
import { type ChangeNeeds, openChanges } from './read-changes.ts';

/** Two versions and a shared one, for the most files that a checkpoint records. */
const MAX_LISTED = 300_000;
const CHUNK_BYTES = 64 * 1024;

export const offerChanges: StreamHandler<'offer-changes', ChangeNeeds> = async (context, request) => {
  const { caller, conversations, store, stream } = context;
  assertNotMoved(context, request.conversation);
  const { id, place, checkpoints } = await openChanges(context, request.conversation);
  const assertIdle = (): void => {
    if (conversations.get(store.getOwner(id)).transcript.status.turn) throw refusals.busy(id, 'a turn');
  };
  assertIdle();
  const offer = await caller.withHeartbeat(() => checkpoints.offerChanges(id, place));
  stream.send({ type: 'offer', ...offer.origin });
  stream.markBulk();

  const applied = await readList(context, 'applied-files');
  if (!applied) return;
  const files = await caller.withHeartbeat(() => offer.list(applied));
  assertIdle();
  for (const items of toOfferPages(files)) {
    stream.send({ type: 'offered-files', items });
    await stream.drained();
  }
  stream.send({ type: 'listed' });

  const wanted = await readList(context, 'wanted-blobs');
  if (!wanted) return;
  await caller.withHeartbeat(async () => {
    for await (const blob of offer.read(wanted)) {
      for (let at = 0; at < blob.length; at += CHUNK_BYTES) {
        if (!stream.open) return;
        stream.send({ type: 'chunk', data: blob.subarray(at, at + CHUNK_BYTES) });
        await stream.drained();
      }
      stream.send({ type: 'blob-end' });
    }
  });
};

/** Returns undefined if the device ends the stream instead. */
async function readList(
  { stream }: StreamContext,
  type: 'applied-files' | 'wanted-blobs',
): Promise<string[] | undefined> {
  const items: string[] = [];
  for await (const message of stream.read(offerReplies)) {
    if (message.type === 'listed') return items;
    if (message.type !== type || items.push(...message.items) > MAX_LISTED) throw refusals.garbled('a wrong list');
  }
  return undefined;
}
