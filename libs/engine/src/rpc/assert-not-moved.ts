// Refuses a request that is for a conversation's owner, if this engine has only the copy that a move has left (M2).
import { moveRefusals } from '@belay/wire';
import type { StreamContext } from './handler.ts';

export function assertNotMoved({ store }: StreamContext<'store'>, conversation: string): void {
  const { id, moved } = store.getOwner(conversation);
  if (moved) throw moveRefusals.moved(id, moved.machine);
}
