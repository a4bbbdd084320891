// Requests about notes between machines. A note goes to the store and nowhere else: no conversation hears of it.
import { type NoteStore, offerNotes, sourceOf } from '@belay/notes';
import { refusals } from '@belay/wire';
import type { Call, Method } from './method.ts';

const note: Method<'note'> = (call, request) => {
  const notes = notesOf(call);
  call.stream.send({ type: 'receipt', ...notes.inbox.take(request, sourceOf(call.visitor.peer, notes)) });
};

const collect: Method<'collect'> = (call) => {
  const { engine, visitor, stream } = call;
  const notes = notesOf(call);
  const isRevoked = (): boolean => engine.options.store.devices.find(visitor.peer.device.id)?.revoked ?? false;
  return offerNotes(notes, sourceOf(visitor.peer, notes).route, stream, isRevoked);
};

const unread: Method<'unread'> = async (call) => {
  const stop = notesOf(call).inbox.watchUnread((count) => call.stream.send({ type: 'unread', count }));
  try {
    while (await call.stream.next({}));
  } finally {
    stop();
  }
};

export const NOTES = { note, collect, unread };

function notesOf({ engine }: Call): NoteStore {
  if (!engine.options.notes) throw refusals.unsupported();
  return engine.options.notes;
}
