// Schemas for the requests that a window sends through the controls. Each has an id, and acts at most once (C4).

import { idSchema } from '@belay/wire';
import * as z from 'zod/mini';
import { attachmentSchema, MAX_FILES } from '../attachment.ts';
import { toBytes } from '../id.ts';
import { choiceSchema } from '../transcript/entry.ts';
import { valuesSchema } from '../transcript/form.ts';
import { nameSchema, taskSchema } from '../transcript/offers.ts';

const MAX_TEXT_BYTES = 1024 * 1024;
const MAX_VERSIONS = 1_000;

/** A run of characters in a draft, identified as Yjs does. */
export const spanSchema: z.ZodMiniType<Span> = z.tuple([z.int(), z.int(), z.int()]);
export type Span = [client: number, clock: number, length: number];

const base = {
  id: idSchema,
  /**
   * The device's pairing when the user made the request. The engine refuses it if the device was paired again since.
   */
  pairing: z.optional(z.number()),
  /** It was made for an earlier owner of the conversation (M2): if `stale`, under a pairing that has since ended. */
  forwarded: z.optional(z.enum(['current', 'stale'])),
};
/** When the question or turn began. An engine restored from a backup reuses entry ids, so the time tells them apart. */
const since = z.optional(z.number());

export const requestSchema = z.discriminatedUnion('kind', [
  z.object({
    ...base,
    kind: z.literal('message'),
    text: z.string(),
    files: z.optional(z.array(attachmentSchema).check(z.maxLength(MAX_FILES))),
    steer: z.optional(z.boolean()),
    /** The message is refused unless this mode has been chosen. */
    mode: z.optional(nameSchema),
    /** Denies this question, with the message as the reason. */
    denies: z.optional(z.object({ question: z.int(), since })),
    /** A task to run instead of asking the agent for a reply. `text` is then only for display. */
    task: z.optional(taskSchema),
    /** An edit lists every earlier version of the message, since any of them may have reached the engine. */
    replaces: z.optional(z.array(idSchema)),
    /** The characters of the draft that the message came from. */
    source: z.optional(z.array(spanSchema)),
    /** The `source` of earlier versions that were replaced before they were delivered. */
    earlierSource: z.optional(z.array(spanSchema)),
  }),
  z.object({ ...base, kind: z.literal('withdraw'), messages: z.array(idSchema) }),
  /**
   * Keeps a message from starting until it is replaced, withdrawn or released. `messages` lists every version of it.
   */
  z.object({ ...base, kind: z.literal('hold'), messages: z.array(idSchema).check(z.maxLength(MAX_VERSIONS)) }),
  z.object({ ...base, kind: z.literal('release'), holds: z.array(idSchema) }),
  z.object({
    ...base,
    kind: z.literal('answer'),
    question: z.int(),
    choice: choiceSchema,
    values: z.optional(valuesSchema),
    since,
  }),
  z.object({ ...base, kind: z.literal('stop'), turn: z.int(), since }),
  /**
   * Resumes a queue that a stop has paused. It names the first queued message, so that a stale request does nothing.
   */
  z.object({ ...base, kind: z.literal('go'), message: idSchema }),
  z.object({ ...base, kind: z.literal('model'), model: nameSchema }),
  z.object({ ...base, kind: z.literal('thinking'), level: nameSchema }),
  z.object({ ...base, kind: z.literal('mode'), mode: nameSchema }),
  z.object({ ...base, kind: z.literal('agent'), agent: nameSchema }),
  z.object({ ...base, kind: z.literal('stop-job'), job: z.int() }),
  z.object({ ...base, kind: z.literal('add-dir'), path: z.string().check(z.minLength(1), z.maxLength(4096)) }),
  z.object({ ...base, kind: z.literal('rename'), title: z.string() }),
]);

type AnyRequest = z.infer<typeof requestSchema>;
export type ControlRequest<Kind extends AnyRequest['kind'] = AnyRequest['kind']> = Extract<AnyRequest, { kind: Kind }>;

export const fitsMessage = (text: string): boolean =>
  text.length <= MAX_TEXT_BYTES && toBytes(text).length <= MAX_TEXT_BYTES;
