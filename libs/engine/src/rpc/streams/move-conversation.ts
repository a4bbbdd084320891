// Handles the requests that move a conversation (M2).
import type { MoveContext } from '../../move/context.ts';
import type { MoveRequest } from '../../move/index.ts';

export async function moveConversation(context: MoveContext, request: MoveRequest): Promise<void> {
  const { handleMove } = await import('../../move/index.ts');
  await handleMove(context, request);
}
