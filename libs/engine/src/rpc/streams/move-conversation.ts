// Handles the requests that move a conversation (M2).
import { Refusal, type Request } from '@belay/wire';
import type { MoveContext } from '../../move/context.ts';
import type { MoveRequest } from '../../move/index.ts';
import { removeAbandonedPacks } from '../../move/pack-folders.ts';
import { listRemovals } from './remove-conversation.ts';

export async function moveConversation(context: MoveContext, request: MoveRequest): Promise<void> {
  const { handleMove } = await import('../../move/index.ts');
  await handleMove(context, request);
}

/** Every window asks for the removals, so what an abandoned move left goes even if no other move ever arrives. */
export async function listRemovalsAndExpire(context: MoveContext, request: Request<'removals'>): Promise<void> {
  await listRemovals(context, request);
  removeAbandonedPacks(context.home, context.moves, context.clock.now());
  if (!context.store.moves.hasUnfinished()) return;
  import('../../move/index.ts')
    .then(({ dropStale }) => dropStale(context))
    // A full disk is no fault of the engine's, and the next request tries again.
    .catch((error: unknown) => error instanceof Refusal || context.log(error));
}
