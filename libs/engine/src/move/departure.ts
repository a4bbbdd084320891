// The source's side of a move's outcome: the commit that gives the conversation up, and taking it back (M2).
import { readStatus } from '@belay/conversation';
import type { Forwarding } from '@belay/wire';
import type { Conversation } from '../conversation/conversation.ts';
import type { Store } from '../store/store.ts';

/** Changes whenever anything changes that the target must have. Drafts and comments are safe on their devices. */
export function describeVersion(store: Store, conversation: Conversation): string {
  const { id } = conversation.store;
  const { turn, calls, questions, queue, held, holds } = conversation.transcript.status;
  const rows = [id, ...store.movedRows.listChildren(id)].map((each) => store.lineage.findLastRows(each));
  return JSON.stringify([conversation.transcript.nextId, turn, calls, questions, queue, held, holds, rows]);
}

/** One synced transaction makes the conversation a read-only copy, with no work left in it. */
export function commitDeparture(store: Store, conversation: Conversation, moved: Forwarding): void {
  const { transcript, calls } = conversation;
  transcript.commit(() => {
    calls.closeMoved();
    calls.completeReceipts(true);
    const { turn, queue, held, holds } = transcript.status;
    store.moves.saveSuspended(conversation.store.id, JSON.stringify({ turn, queue, held, holds }));
    // In this transaction, so that no guest is sent the notice, which names the target.
    store.shares.end(store.shares.list(conversation.store.id), 'moved');
    const sentence = `The conversation has moved to ${moved.machine}, in ${moved.workspace}. This copy is read-only.`;
    transcript.append({ kind: 'notice', tone: 'info', sentence });
    transcript.set({ moved, turn: undefined, queue: [], held: false, holds: undefined, questions: [] });
  });
}

/** Does nothing unless `move` is the conversation's latest, and is not known to have started. */
export function settleDeparture(store: Store, conversation: Conversation, move: string, isStarted: boolean): void {
  const { transcript, turns } = conversation;
  const { moved } = transcript.status;
  if (moved?.move !== move || moved.isStarted) return;
  transcript.commit(() => {
    const suspended = store.moves.takeSuspended(conversation.store.id);
    if (isStarted) return transcript.set({ moved: { ...moved, isStarted } });
    const { turn, queue, held, holds } = readStatus(JSON.parse(suspended ?? '{}'));
    const sentence = `The move to ${moved.machine} could not be finished, so the conversation goes on here.`;
    transcript.append({ kind: 'notice', tone: 'warning', sentence });
    conversation.store.addHistory({ kind: 'aside', text: `${sentence} Its paths have not changed.` });
    transcript.set({ moved: undefined, turn, queue, held, holds });
    transcript.afterCommit(() => turns.resume());
  });
}
