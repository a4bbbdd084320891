// Describes a file that is attached to a message. Its bytes travel outside the Yjs documents.

import { hashSchema, idSchema } from '@belay/wire';
import * as z from 'zod/mini';
import { fileSchema } from './transcript/entry.ts';

export const MAX_FILE_BYTES = 1024 ** 3;
export const MAX_MESSAGE_FILE_BYTES = 2 * MAX_FILE_BYTES;
export const MAX_FILES = 100;

/** A file that the device copied when the message was sent. `copy` is the id of that copy on the device. */
const copiedFileSchema = z.object({ name: z.string(), size: z.int(), hash: hashSchema, copy: idSchema });
export type Captured = z.infer<typeof copiedFileSchema>;

/** A copied file, or a path on the engine's machine. The path of a folder has no size. */
export const attachmentSchema = z.union([copiedFileSchema, fileSchema]);
export type Attachment = z.infer<typeof attachmentSchema>;

export const isCaptured = (attachment: Attachment): attachment is Captured => 'hash' in attachment;

export const nameOf = (attachment: Attachment): string =>
  isCaptured(attachment) ? attachment.name : (attachment.path.split('/').findLast(Boolean) ?? '/');
