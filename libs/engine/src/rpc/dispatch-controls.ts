// Dispatches the requests in a window's controls to their handlers, so that each acts at most once (C4).
import { type ControlRequest, hashOf, requestSchema, toBytes } from '@belay/conversation';
import { type EngineMessage, idSchema, moveRefusals, Refusal, refusals, subAgentRefusals } from '@belay/wire';
import type { Conversation } from '../conversation/conversation.ts';
import { checkForwarded } from './check-forwarded.ts';
import type { PeerConnection } from './peer-connection.ts';
import { authorize, type ControlRow, REQUESTS } from './request-table.ts';

type Ack = EngineMessage<'ack'>;

/** Returns an acknowledgement for each request. `pairing` is the device's pairing when it opened the conversation. */
export function dispatchControls(
  caller: PeerConnection,
  conversation: Conversation,
  requests: unknown[],
  pairing?: number,
): Ack[] {
  // Once a message or a hold must be retried, so must the messages after it, or they would overtake it (C5).
  let retry: Ack | undefined;
  return requests.map((raw): Ack => {
    const request = requestSchema.safeParse(raw).data;
    const id = idSchema.safeParse((raw as { id?: unknown } | null)?.id).data ?? 'unnamed';
    if (!request) return refuse(id, refusals.badRequest());
    if (request.kind === 'message' && retry) return { ...retry, id };
    const ack = dispatch(caller, conversation, request, pairing);
    if ((request.kind === 'message' || request.kind === 'hold') && ack.outcome === 'retry') retry = ack;
    return ack;
  });
}

function dispatch(caller: PeerConnection, conversation: Conversation, request: ControlRequest, pairing?: number): Ack {
  const { id } = request;
  const { store, transcript, queue, turns } = conversation;
  const row = REQUESTS.controls[request.kind] as ControlRow<ControlRequest['kind']>;
  try {
    authorize(row, caller.peer);
    const digest = hashOf(toBytes(JSON.stringify(request)));
    const earlier = store.findRequest(id);
    // Forwarding a request rewrites its pairing and its attachments.
    if (earlier?.digest && earlier.digest !== digest && !request.forwarded) throw refusals.idReused();
    if (earlier) return { type: 'ack', id, outcome: earlier.outcome };
    if (pairing !== undefined && (request.pairing ?? pairing) !== pairing) throw refusals.earlierPairing();
    checkForwarded(request);
    const { parent, moved } = transcript.status;
    if (moved) return { ...refuse(id, moveRefusals.moved(store.id, moved.machine)), outcome: 'moved' };
    if (conversation.pause.isFrozen) throw moveRefusals.paused();
    if (parent && !row.suitsSubAgent?.(request, transcript.status)) throw subAgentRefusals.onlyForLooking(parent);
    row.check?.(conversation, request, caller);
    // The request's effect and the record of its id are one transaction.
    return transcript.commit((): Ack => {
      const outcome = row.handle(conversation, request, caller) ?? 'done';
      store.recordRequest(id, digest, outcome);
      queue.pruneHolds();
      turns.advance();
      return { type: 'ack', id, outcome };
    });
  } catch (error) {
    if (!(error instanceof Refusal)) throw error;
    if (!error.final && !conversation.pause.isFrozen) row.onStoreFailure?.(conversation, request, error);
    return refuse(id, error);
  }
}

function refuse(id: string, why: Refusal): Ack {
  return { type: 'ack', id, outcome: why.final ? 'refused' : 'retry', sentence: why.message, code: why.code };
}
