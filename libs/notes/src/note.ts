// A note as a machine keeps it, and what its text has to be.
import { isUtf8 } from 'node:buffer';
import { createHash } from 'node:crypto';
import { MAX_NOTE_BYTES, type Note, noteRefusals, type Receipt } from '@belay/wire';

/** The other end of a note. */
export interface Route {
  /** A `machine` is dialled through its relay, and `ssh` by its destination. A `device` can only call here. */
  readonly kind: 'machine' | 'ssh' | 'device';
  /** What is dialled, or the id that the device proves when it calls. */
  readonly address: string;
  /** What a person types to send a note there. */
  readonly name: string;
}

/** Who delivered a note, as the transport proved it. A reply goes back by its route. */
export interface Source {
  readonly route: Route;
  /** Such as `paired device` or `ssh account dev`. */
  readonly proof: string;
}

export interface Received extends Note, Source {
  readonly box: 'inbox';
  readonly receipt: Receipt;
  readonly unread: boolean;
}

export interface Sent extends Note {
  readonly box: 'outbox';
  readonly route: Route;
  readonly receipt: Receipt | undefined;
  /** Why the last attempt failed. */
  readonly failure: string | undefined;
}

export type Kept = Received | Sent;

export const digestOf = ({ data }: Note): string => createHash('sha256').update(data).digest('hex');

/** Byte for byte: a byte order mark is part of it. */
export const textOf = ({ data }: Pick<Note, 'data'>): string =>
  new TextDecoder('utf-8', { ignoreBOM: true }).decode(data);

export function checkText(data: Uint8Array): void {
  if (data.length > MAX_NOTE_BYTES) throw noteRefusals.tooLong();
  if (!isUtf8(data)) throw noteRefusals.notUtf8();
  if (textOf({ data }).trim() === '') throw noteRefusals.empty();
}

/** The message that carries a note, without what this machine knows about it. */
export function envelopeOf({ id, label, written, replyTo, data }: Note): Note & { readonly type: 'note' } {
  return { type: 'note', id, label, written, replyTo, data };
}
