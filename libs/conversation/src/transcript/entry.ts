// Schemas for the entries of a transcript. Entries are append-only, so a later entry refers to an earlier one by id.
import * as z from 'zod/mini';
import { clipSchema } from './clip.ts';
import { fieldSchema, valuesSchema } from './form.ts';
import { taskSchema } from './offers.ts';
import { planStepsSchema } from './plan.ts';

export const choiceSchema = z.enum(['allow', 'always', 'deny']);
export type Choice = z.infer<typeof choiceSchema>;

export const deviceSchema = z.object({ id: z.string(), name: z.string() });
export type Device = z.infer<typeof deviceSchema>;

export const fileSchema = z.object({ path: z.string(), size: z.optional(z.int()) });
export type FileOnEngine = z.infer<typeof fileSchema>;

/** Ids count up through the whole conversation. `at` is the time on the engine's clock. */
const stamp = { id: z.int(), at: z.number() };

export const NO_CALL = -1;

export const questionSchema = z.object({
  ...stamp,
  kind: z.literal('question'),
  /** `permission`, or `fields` for a form. A surface leaves a question of any other form unanswered. */
  form: z.string(),
  fields: z.optional(z.array(fieldSchema)),
  /** `NO_CALL` for a question about access, and for a form that belongs to no call. */
  call: z.int(),
  /** The grant that a running command turned out to need. Such a question can outlive its command and its turn (X2). */
  access: z.optional(z.string()),
  /** For a sub-agent's question, its id in that sub-agent's conversation. `call` is then the call that started it. */
  relays: z.optional(z.int()),
  /** True while no foreground command waits for the answer, so that the turn goes on without it. */
  optional: z.optional(z.boolean()),
  tool: z.string(),
  title: z.string(),
  /** Why the access is wanted. */
  reason: z.optional(z.string()),
  subject: clipSchema,
  diff: z.optional(clipSchema),
  always: z.optional(z.object({ label: z.string(), grants: z.array(z.string()) })),
  /** The guard's rule that caused the question. */
  rule: z.optional(z.string()),
  /** True if only the user can answer, so that `--yes` does not apply. */
  byHand: z.optional(z.boolean()),
  /** The engine gives this answer itself if nobody has answered by that time. */
  timeout: z.optional(z.object({ at: z.number(), choice: z.enum(['allow', 'deny']) })),
});
export type QuestionEntry = z.infer<typeof questionSchema>;

export const describeQuestion = ({ title, subject, fields }: QuestionEntry): string =>
  [title, subject.text].filter(Boolean).join(fields ? ': ' : ' ');

/** Whether this build knows how to put the question to a user. */
export const isAnswerable = ({ form }: QuestionEntry): boolean => form === 'permission' || form === 'fields';

const entrySchema = z.discriminatedUnion('kind', [
  z.object({
    ...stamp,
    kind: z.literal('message'),
    message: z.string(),
    device: deviceSchema,
    body: clipSchema,
    files: z.optional(z.array(fileSchema)),
    task: z.optional(taskSchema),
    /** Set if the message steered a running turn. Otherwise it starts a turn, whose id is the id of this entry. */
    turn: z.optional(z.int()),
  }),
  z.object({
    ...stamp,
    kind: z.literal('reply'),
    text: z.string(),
    thought: z.optional(z.boolean()),
    /** The id of the entry on an earlier page that began this reply. */
    continues: z.optional(z.int()),
  }),
  z.object({ ...stamp, kind: z.literal('cut'), reply: z.int() }),
  z.object({
    ...stamp,
    kind: z.literal('call'),
    tool: z.string(),
    subject: clipSchema,
    diff: z.optional(clipSchema),
    /** The conversation of the sub-agent that the call starts, once it is permitted. */
    subAgent: z.optional(z.string()),
  }),
  questionSchema,
  z.object({
    ...stamp,
    kind: z.literal('answer'),
    question: z.int(),
    call: z.int(),
    /** For a form, `allow` submits `values` and `deny` declines. */
    choice: choiceSchema,
    values: z.optional(valuesSchema),
    device: deviceSchema,
  }),
  z.object({ ...stamp, kind: z.literal('output'), call: z.int(), text: z.string() }),
  z.object({
    ...stamp,
    kind: z.literal('result'),
    call: z.int(),
    status: z.enum(['ok', 'failed', 'denied', 'stopped', 'unknown']),
    summary: z.optional(z.string()),
    output: clipSchema,
  }),
  z.object({
    ...stamp,
    kind: z.literal('plan'),
    steps: planStepsSchema,
  }),
  z.object({
    ...stamp,
    kind: z.literal('notice'),
    tone: z.enum(['info', 'warning']),
    sentence: z.string(),
    /** What an agent that takes over from a recap must know of this. */
    recap: z.optional(z.string()),
  }),
  z.object({
    ...stamp,
    kind: z.literal('end'),
    turn: z.int(),
    outcome: z.enum(['done', 'stopped', 'failed']),
    sentence: z.optional(z.string()),
    /** The duration of the turn, in milliseconds. */
    took: z.optional(z.number()),
    /** What the turn changed in the workspace, if anything. The lines are absent if they could not be counted. */
    changes: z.optional(z.object({ files: z.int(), added: z.optional(z.int()), removed: z.optional(z.int()) })),
  }),
]);

type AnyEntry = z.infer<typeof entrySchema>;
export type Entry<Kind extends AnyEntry['kind'] = AnyEntry['kind']> = Extract<AnyEntry, { kind: Kind }>;

/** A message with which the user began a turn. The engine's own messages have no device id. */
export const isRewindPoint = ({ turn, task, device }: Entry<'message'>): boolean =>
  turn === undefined && !task && device.id !== '';

/** An entry before the transcript has given it an id and a time. */
export type NewEntry<Kind extends Entry['kind'] = Entry['kind']> = {
  [K in Kind]: Omit<Entry<K>, 'id' | 'at'>;
}[Kind];

/** The kinds that have `text`, which can grow while the entry is the last one on the live page. */
export type StreamedKind = 'reply' | 'output';

/** Skips entries that this build cannot parse, such as a kind from a newer engine. */
export function readEntries(stored: readonly unknown[]): Entry[] {
  return stored.flatMap((entry) => entrySchema.safeParse(entry).data ?? []);
}
