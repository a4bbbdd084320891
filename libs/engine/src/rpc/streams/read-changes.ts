// Sends a conversation's changes as a patch. It starts no turn, so it works while one is running.
import { createReadStream, promises as fs } from 'node:fs';
import { join } from 'node:path';
import type { Checkpoints, Scope } from '@belay/checkpoints';
import { newId } from '@belay/conversation';
import { makeFolder } from '@belay/home';
import { refusals } from '@belay/wire';
import { withSecrets } from '@belay/workspace';
import { assertNotMoved } from '../assert-not-moved.ts';
import type { StreamContext, StreamHandler } from '../handler.ts';
import { toScope } from './manage-worktrees.ts';

const MAX_HIDDEN_NAMES = 100;

export type ChangeNeeds = 'store' | 'conversations' | 'home' | 'userHome' | 'settings' | 'checkpoints';

interface OpenChanges {
  readonly id: string;
  /** Its settings have the secrets to redact. */
  readonly place: Scope;
  readonly checkpoints: Pick<Checkpoints, 'writeDiff' | 'offerChanges' | 'reviews'>;
}

export async function openChanges(context: StreamContext<ChangeNeeds>, conversation: string): Promise<OpenChanges> {
  const { store, conversations, caller } = context;
  const summary = store.getOwner(conversation);
  const checkpoints = await context.checkpoints?.();
  if (!checkpoints) throw refusals.unsupported();
  const { secrets, environment = caller.origin.environment } = conversations.get(summary);
  secrets.search();
  const settings = withSecrets(context.settings(environment), secrets.values());
  return { id: summary.id, place: { ...toScope(context, summary), settings: () => settings }, checkpoints };
}

export const readChanges: StreamHandler<'diff', ChangeNeeds> = async (context, request) => {
  const { caller, stream } = context;
  assertNotMoved(context, request.conversation);
  const { id, place, checkpoints } = await openChanges(context, request.conversation);
  // The patch goes through a file, so that a slow reader does not hold up the conversation's checkpoints.
  const path = join(makeFolder(place.folder), `sending-${newId()}.diff`);
  try {
    const { hidden, isPartial } = await caller.withHeartbeat(() => checkpoints.writeDiff(id, place, path));
    stream.markBulk();
    for await (const data of createReadStream(path)) {
      if (!stream.open) return;
      stream.send({ type: 'chunk', data });
      await stream.drained();
    }
    stream.send({ type: 'omitted', names: hidden.slice(0, MAX_HIDDEN_NAMES), count: hidden.length, isPartial });
  } finally {
    await fs.rm(path, { force: true });
  }
};
