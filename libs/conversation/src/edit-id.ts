// Ids for drafts that edit a queued message.
import { ID_LENGTH, newId } from './id.ts';

/** The draft's id includes the message's id, so that no copy of the draft can be mistaken for a new message. */
export const newEditId = (message: string): string => newId() + message;

/** Returns the id of the message that this draft will replace, or undefined if the draft is not an edit. */
export const messageEditedIn = (draft: string): string | undefined => draft.slice(ID_LENGTH) || undefined;
