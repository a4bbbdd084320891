// A file that goes with a message. Its bytes travel outside the Yjs documents.
import * as z from 'zod/mini';
import { fileSchema } from './entry.ts';
import { hashSchema, idSchema } from './id.ts';

export const MAX_FILE_BYTES = 1024 ** 3;
export const MAX_MESSAGE_FILE_BYTES = 2 * MAX_FILE_BYTES;
export const MAX_FILES = 100;

/** Bytes that a device copied when the message was sent. `copy` names them there, and `hash` everywhere. */
const capturedSchema = z.object({ name: z.string(), size: z.int(), hash: hashSchema, copy: idSchema });
export type Captured = z.infer<typeof capturedSchema>;

/** Or else a path on the engine's machine, which has no size if it is a folder. */
export const attachmentSchema = z.union([capturedSchema, fileSchema]);
export type Attachment = z.infer<typeof attachmentSchema>;

export const isCaptured = (attachment: Attachment): attachment is Captured => 'hash' in attachment;

export const nameOf = (attachment: Attachment): string =>
  isCaptured(attachment) ? attachment.name : (attachment.path.split('/').findLast(Boolean) ?? '/');
