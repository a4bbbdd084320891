// The handlers of a move's requests, which are loaded only when a conversation moves.
import type { Request } from '@belay/wire';
import { checkSource } from './check-source.ts';
import type { MoveContext } from './context.ts';
import { settleDeparture } from './departure.ts';
import { moveIn } from './move-in.ts';
import { moveOut } from './move-out.ts';
import { planTarget } from './plan-target.ts';
import { dropStaged } from './staged-copies.ts';
import { startArrival } from './start-arrival.ts';

export { dropStale } from './staged-copies.ts';

export type MoveRequest = Extract<Request, { type: `move-${string}` }>;

export async function handleMove(context: MoveContext, request: MoveRequest): Promise<void> {
  const { store, conversations, moves, caller } = context;
  switch (request.type) {
    case 'move-check':
      return caller.withHeartbeat(() => checkSource(context, request));
    case 'move-plan':
      return caller.withHeartbeat(() => planTarget(context, request));
    case 'move-out':
      return moveOut(context, request);
    case 'move-in':
      return moveIn(context, request);
    case 'move-start':
      return startArrival(context, request);
    case 'move-settle': {
      const summary = store.find(request.conversation);
      return summary && settleDeparture(store, conversations.get(summary), request.move, request.isStarted);
    }
    case 'move-discard':
      moves.cancel(request.conversation, request.move);
      return caller.withHeartbeat(() => dropStaged(context, request.move));
  }
}
