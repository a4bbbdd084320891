// Schemas for delivering notes between machines.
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
  /** The name that the sender gave itself. It is not authenticated. */
  label: z.string().check(z.maxLength(MAX_LABEL_LENGTH)),
  written: time,
  replyTo: z.optional(id),
  data: bytes,
});
export type Note = z.infer<typeof note>;

/** Confirms that the note is on the receiver's disk, but not that anyone has read it. */
const receipt = z.object({ id, sha256: z.string(), stored: time });
export type Receipt = z.infer<typeof receipt>;

export const noteRequests = {
  note,
  /** Streams the notes that are waiting for this device, and later ones for as long as the stream is open. */
  collect: nothing,
  /** Streams the number of unread notes on the engine's machine, now and at each change. */
  unread: nothing,
};

export const noteMessages = {
  note,
  receipt,
  /** Every note that was waiting has been sent. */
  collected: nothing,
  unread: z.object({ count: z.int() }),
};

/** A collecting device's reply to each note. */
export const collectorMessages = { receipt, declined: z.object({ sentence: z.string() }) };
