// What a window asks of the engine through the controls. Each has an id, and acts at most once.
import * as z from 'zod/mini';
import { attachmentSchema, MAX_FILES } from './attachment.ts';
import { choiceSchema } from './entry.ts';
import { idSchema, toBytes } from './id.ts';
import { nameSchema, taskSchema } from './offers.ts';

const MAX_TEXT_BYTES = 1024 * 1024;
const MAX_VERSIONS = 1_000;

/** A run of characters in a draft, as Yjs names them: writer, clock, length. */
export const spanSchema: z.ZodMiniType<Span> = z.tuple([z.int(), z.int(), z.int()]);
export type Span = [client: number, clock: number, length: number];

const base = {
  id: idSchema,
  /** The pairing under which a person made it. The engine refuses it under a later one. */
  pairing: z.optional(z.number()),
};
/** When the question or the turn began. An engine that was restored from a backup uses ids again, but not times. */
const since = z.optional(z.number());

export const requestSchema = z.discriminatedUnion('kind', [
  z.object({
    ...base,
    kind: z.literal('message'),
    text: z.string(),
    files: z.optional(z.array(attachmentSchema).check(z.maxLength(MAX_FILES))),
    steer: z.optional(z.boolean()),
    /** What to do in place of a reply. The text is then only what the person typed. */
    task: z.optional(taskSchema),
    /** An edit names every earlier version, since any of them may have reached the engine. */
    replaces: z.optional(z.array(idSchema)),
    /** The draft text that it came from. */
    source: z.optional(z.array(spanSchema)),
    /** That of the versions which it replaces before they were delivered. */
    earlierSource: z.optional(z.array(spanSchema)),
  }),
  z.object({ ...base, kind: z.literal('withdraw'), messages: z.array(idSchema) }),
  /** Keeps a message from starting until it is replaced, withdrawn or released. It names every version. */
  z.object({ ...base, kind: z.literal('hold'), messages: z.array(idSchema).check(z.maxLength(MAX_VERSIONS)) }),
  z.object({ ...base, kind: z.literal('release'), holds: z.array(idSchema) }),
  z.object({ ...base, kind: z.literal('answer'), question: z.int(), choice: choiceSchema, since }),
  z.object({ ...base, kind: z.literal('stop'), turn: z.int(), since }),
  /** Lets a held queue go on. It names the queue's first message, so that a stale one does nothing. */
  z.object({ ...base, kind: z.literal('go'), message: idSchema }),
  z.object({ ...base, kind: z.literal('model'), model: nameSchema }),
  z.object({ ...base, kind: z.literal('mode'), mode: nameSchema }),
  z.object({ ...base, kind: z.literal('agent'), agent: nameSchema }),
  z.object({ ...base, kind: z.literal('rename'), title: z.string() }),
]);

type AnyRequest = z.infer<typeof requestSchema>;
export type ControlRequest<Kind extends AnyRequest['kind'] = AnyRequest['kind']> = Extract<AnyRequest, { kind: Kind }>;

export const fitsMessage = (text: string): boolean =>
  text.length <= MAX_TEXT_BYTES && toBytes(text).length <= MAX_TEXT_BYTES;
