// The content of each kind of part, as the source writes it and the target checks it (M3).
import { createHash } from 'node:crypto';
import { fileSchema, toText } from '@belay/conversation';
import { commentSchema, hashSchema, idSchema, type MovePart, moveRefusals } from '@belay/wire';
import * as z from 'zod/mini';

/** A part from the store is held in memory whole. */
export const MAX_STORED_PART_BYTES: number = 128 * 1024 * 1024;
export const MAX_PARTS = 1_000_000;

export const isFilePart = ({ kind }: MovePart): boolean => ['file', 'commits', 'pack'].includes(kind);

export const hashBytes = (data: Uint8Array): string => createHash('sha256').update(data).digest('hex');

/** Frees a buffer now. The garbage collector would let tens of megabytes of them pile up. */
export function freeBytes({ buffer, byteLength }: Uint8Array): void {
  if (buffer instanceof ArrayBuffer && buffer.byteLength === byteLength) buffer.transfer(0);
}

const isPlainName = (name: string): boolean =>
  !['', '.', '..'].includes(name) && !/[/\0]/.test(name) && Buffer.byteLength(name) <= 255;

/** Whether this stays inside the folder that it is joined to, and out of any `.git` there. */
export const isPlainPath = (path: string): boolean =>
  path.split('/').every((name) => isPlainName(name) && name.toLowerCase() !== '.git');

/** `path` is where the attachment was at the source, and `saveAs` its name in the target's folder of attachments. */
const attachmentSchema = z.object({
  path: z.string(),
  saveAs: z.string().check(z.refine((name) => isPlainName(name) && isPlainPath(name))),
  isFolder: z.boolean(),
  /** Set for an upload, by which a message that has not yet arrived may name it. */
  upload: z.optional(z.object({ hash: hashSchema, name: z.string() })),
});
export type MovedAttachment = z.infer<typeof attachmentSchema>;

export const stateSchema = z.object({
  workspace: z.string(),
  title: z.string(),
  doing: z.optional(z.string()),
  updated: z.number(),
  messages: z.int().check(z.gte(0)),
  /** The live page, as it would be sealed. */
  page: z.string(),
  status: z.unknown(),
  attachments: z.array(attachmentSchema),
});
export type MovedState = z.infer<typeof stateSchema>;

export const historySchema = z.array(
  z.discriminatedUnion('kind', [
    z.looseObject({ kind: z.literal('prompt'), text: z.string(), files: z.array(fileSchema) }),
    z.looseObject({ kind: z.literal('step') }),
    z.looseObject({
      kind: z.literal('result'),
      call: z.string(),
      result: z.looseObject({ status: z.string(), text: z.string() }),
    }),
    z.looseObject({ kind: z.enum(['aside', 'cut']), text: z.string() }),
  ]),
);

export const requestsSchema = z.array(
  z.tuple([idSchema, z.nullable(hashSchema), z.string().check(z.maxLength(32)), z.literal([0, 1])]),
);
export const spansSchema = z.array(z.tuple([z.int(), z.int(), z.int()]));
export const commentsSchema = z.array(commentSchema);

/** Turns any error of `read` into a refusal that names the part. */
export function checked<T>(what: string, read: () => T): T {
  try {
    return read();
  } catch {
    throw moveRefusals.badData(`a malformed ${what}`);
  }
}

export const readJson = <T>(kind: MovePart['kind'], schema: z.ZodMiniType<T>, data: Uint8Array): T =>
  checked(`part (${kind})`, () => schema.parse(JSON.parse(toText(data))));
