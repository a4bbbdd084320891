// Keeps a window's review comments in step with the engine's, so that they follow the user between devices (C7).
import { Alarm, limitRefusals, reviewMessages, untilNextBeat } from '@belay/wire';
import { MAX_BEHIND } from '../../sync/window-sync.ts';
import type { StreamHandler } from '../handler.ts';

export const syncComments: StreamHandler<'comments', 'store' | 'clock'> = async (context, request) => {
  const { store, clock, caller, stream } = context;
  const { id: conversation } = store.getByPrefix(request.conversation);
  const { isRelayed } = caller.role;
  const changed = new Set<string>();
  let isWaiting = false;

  // A window that is behind is sent nothing, and later only the newest revision of each comment (T1).
  const sendChanged = (): void => {
    for (const id of changed) {
      if (isWaiting || !stream.open) return;
      changed.delete(id);
      const comment = store.comments.find(conversation, id);
      if (comment) stream.send({ type: 'comment', comment }, { isPadded: isRelayed });
      isWaiting = stream.congested;
      if (isWaiting) void stream.drained().then(resume);
    }
  };
  const resume = (): void => {
    isWaiting = false;
    sendChanged();
  };
  const beat = new Alarm(clock, sendChanged);
  const add = (id: string, isDue: boolean): void => {
    if (changed.size < MAX_BEHIND) changed.add(id);
    else stream.end(limitRefusals.tooFarBehind(MAX_BEHIND, 'comments'));
    if (isDue) sendChanged();
    else beat.ensure(untilNextBeat(clock));
  };

  stream.expectInteractive();
  // A deletion does not wait, so that a review which has been sent is gone from every window.
  const unsubscribe = store.comments.subscribe(conversation, ({ id, text }) => add(id, !isRelayed || text === ''));
  try {
    for (const comment of store.comments.each(conversation)) {
      if (!stream.open) break;
      stream.send({ type: 'comment', comment }, { isPadded: isRelayed });
      if (stream.congested) await stream.drained();
    }
    for await (const { comment } of stream.read({ comment: reviewMessages.comment })) {
      // This throws if the conversation has been removed meanwhile.
      store.getByPrefix(conversation);
      if (store.comments.merge(conversation, comment)) add(comment.id, true);
    }
  } finally {
    unsubscribe();
    beat.clear();
  }
};
