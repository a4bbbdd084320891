// The messages that carry notes between machines.
import * as z from 'zod/mini';
import { bytes, nothing } from './fields.ts';

export const MAX_NOTE_BYTES = 64 * 1024;
export const MAX_LABEL_LENGTH = 80;
export const NOTE_ID: RegExp = /^[0-9a-f]{8}(?:-[0-9a-f]{4}){3}-[0-9a-f]{12}$/;

const LAST_DATE = 8.64e15;

const id = z.string().check(z.regex(NOTE_ID));
const time = z.int().check(z.gte(0), z.lte(LAST_DATE));

const note = z.object({
  id,
  /** What the sender chose to call itself. Nothing vouches for it. */
  label: z.string().check(z.maxLength(MAX_LABEL_LENGTH)),
  written: time,
  replyTo: z.optional(id),
  data: bytes,
});
export type Note = z.infer<typeof note>;

/** The note is on the receiver's disk. It says nothing of whether anyone has read it. */
const receipt = z.object({ id, sha256: z.string(), stored: time });
export type Receipt = z.infer<typeof receipt>;

export const noteRequests = {
  note,
  /** The notes that wait for this device, and each later one for as long as the stream lasts. */
  collect: nothing,
  /** How many notes on the engine's machine are unread, now and at each change. */
  unread: nothing,
};

export const noteMessages = {
  note,
  receipt,
  /** No more notes are waiting, for now. */
  collected: nothing,
  unread: z.object({ count: z.int() }),
};

/** What a collecting device says of each note. */
export const collectorMessages = { receipt, declined: z.object({ sentence: z.string() }) };
