// The types of stored notes, and the validation of a note's text.
import { isUtf8 } from 'node:buffer';
import { hash } from 'node:crypto';
import { MAX_NOTE_BYTES, type Note, noteRefusals, type Receipt } from '@belay/wire';

/** The peer that a note goes to or came from. */
export interface Route {
  /** A `machine` is dialled through its relay, and `ssh` by its destination. A `device` can only connect to us. */
  readonly kind: 'machine' | 'ssh' | 'device';
  /** The machine name or ssh destination to dial, or the device's authenticated id. */
  readonly address: string;
  /** The name that the user types to send a note to this peer. */
  readonly name: string;
}

/** The peer that delivered a note, as authenticated by the transport. Replies use its route. */
export interface NoteSender {
  readonly route: Route;
  /** How the peer was authenticated, such as `paired device` or `ssh account dev`. */
  readonly proof: string;
}

export interface Received extends Note, NoteSender {
  readonly box: 'inbox';
  readonly receipt: Receipt;
  readonly unread: boolean;
}

export interface Sent extends Note {
  readonly box: 'outbox';
  readonly route: Route;
  readonly receipt: Receipt | undefined;
  /** The reason that the last delivery attempt failed. */
  readonly failure: string | undefined;
}

export type StoredNote = Received | Sent;

export const hashNote = ({ data }: Note): string => hash('sha256', data);

/** Decodes the text exactly, keeping any byte order mark. */
export const textOf = ({ data }: Pick<Note, 'data'>): string =>
  new TextDecoder('utf-8', { ignoreBOM: true }).decode(data);

export function checkNoteText(data: Uint8Array): void {
  if (data.length > MAX_NOTE_BYTES) throw noteRefusals.tooLong();
  if (!isUtf8(data)) throw noteRefusals.notUtf8();
  if (textOf({ data }).trim() === '') throw noteRefusals.empty();
}

/** Builds the wire message for a note, leaving out this machine's local fields. */
export function toNoteMessage({ id, label, written, replyTo, data }: Note): Note & { readonly type: 'note' } {
  return { type: 'note', id, label, written, replyTo, data };
}
