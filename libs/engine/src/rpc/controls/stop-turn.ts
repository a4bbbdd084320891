// Handles a user's request to stop the running turn.
import type { ControlRequest, Status } from '@belay/conversation';
import type { Refusal } from '@belay/wire';
import type { Conversation } from '../../conversation/conversation.ts';
import type { ControlHandler } from '../handler.ts';

export const stopTurn: ControlHandler<'stop'> = ({ transcript, turns }, request) => {
  if (isForRunningTurn(request, transcript.status)) turns.stop(request.turn);
};

/** A stop must end the turn's tools even when it cannot be stored. */
export function interruptTurn({ transcript, turns }: Conversation, stop: ControlRequest<'stop'>, error: Refusal): void {
  if (isForRunningTurn(stop, transcript.status)) turns.interrupt(error);
}

/** An engine that was restored from a backup reuses ids, so the turn's start time must match too. */
function isForRunningTurn(request: ControlRequest<'stop'>, { turn }: Status): boolean {
  return turn?.id === request.turn && turn.at === (request.since ?? turn.at);
}
