// An edit of a message that has not run yet: its draft names the message, and a hold keeps the message from starting.
import { ID_LENGTH, newId } from './id.ts';
import type { Queued, Status } from './status.ts';

/** The message's id is part of the draft's, so that no copy of the text can be mistaken for a new message. */
export const newEditId = (message: string): string => newId() + message;

/** The message that the draft with this id will replace, if it is an edit. */
export const messageEditedIn = (draft: string): string | undefined => draft.slice(ID_LENGTH) || undefined;

export const isHeldForEdit = ({ holds = [] }: Status, message: string): boolean =>
  holds.some(({ messages }) => messages.includes(message));

/** The message that may start the next turn. Those behind one that is held wait too, to keep their order. */
export function nextToStart(status: Status): Queued | undefined {
  const [next] = status.queue;
  return next && !status.held && !isHeldForEdit(status, next.id) ? next : undefined;
}
