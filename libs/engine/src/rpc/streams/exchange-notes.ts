// Handles the requests about notes between machines. A note goes only to the note store, never to a conversation.
import { type NoteStore, offerNotes, sourceOf } from '@belay/notes';
import { refusals } from '@belay/wire';
import type { StreamContext, StreamHandler } from '../handler.ts';

export const receiveNote: StreamHandler<'note', 'notes'> = (context, request) => {
  const notes = requireNotes(context);
  context.stream.send({ type: 'receipt', ...notes.inbox.take(request, sourceOf(context.caller.peer, notes)) });
};

export const collectNotes: StreamHandler<'collect', 'notes' | 'store'> = (context) => {
  const { store, caller, stream } = context;
  const notes = requireNotes(context);
  return offerNotes(notes, sourceOf(caller.peer, notes).route, stream, () => store.devices.isRevoked(caller.device.id));
};

export const watchUnread: StreamHandler<'unread', 'notes'> = (context) => {
  const { stream } = context;
  const stopWatching = requireNotes(context).inbox.watchUnread((count) => stream.send({ type: 'unread', count }));
  return stream.waitForEnd().finally(stopWatching);
};

function requireNotes({ notes }: StreamContext<'notes'>): NoteStore {
  if (!notes) throw refusals.unsupported();
  return notes;
}
