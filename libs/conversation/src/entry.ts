// The kinds of entry in a transcript. Entries are append-only: what happens later names the earlier one by id.
import * as z from 'zod/mini';
import { clipSchema } from './clip.ts';
import { taskSchema } from './offers.ts';

export const choiceSchema = z.enum(['allow', 'always', 'deny']);
export type Choice = z.infer<typeof choiceSchema>;

export const deviceSchema = z.object({ id: z.string(), name: z.string() });
export type Device = z.infer<typeof deviceSchema>;

export const fileSchema = z.object({ path: z.string(), size: z.optional(z.int()) });
export type FileOnEngine = z.infer<typeof fileSchema>;

/** Ids count up through the whole conversation. `at` is the engine's time. */
const stamp = { id: z.int(), at: z.number() };

export const questionSchema = z.object({
  ...stamp,
  kind: z.literal('question'),
  /** Only `permission` so far. A surface leaves any other form waiting. */
  form: z.string(),
  call: z.int(),
  tool: z.string(),
  title: z.string(),
  subject: clipSchema,
  diff: z.optional(clipSchema),
  always: z.optional(z.object({ label: z.string(), grants: z.array(z.string()) })),
  /** The guard's name for what asks it. */
  rule: z.optional(z.string()),
  /** Nothing may answer it for a person, as `--yes` would. */
  byHand: z.optional(z.boolean()),
  /** The engine gives this answer itself at that time. */
  timeout: z.optional(z.object({ at: z.number(), choice: z.enum(['allow', 'deny']) })),
});
export type QuestionEntry = z.infer<typeof questionSchema>;

const entrySchema = z.discriminatedUnion('kind', [
  z.object({
    ...stamp,
    kind: z.literal('message'),
    message: z.string(),
    device: deviceSchema,
    body: clipSchema,
    files: z.optional(z.array(fileSchema)),
    task: z.optional(taskSchema),
    /** The running turn that it went into. Without this, it starts a turn, which its own id names. */
    turn: z.optional(z.int()),
  }),
  z.object({
    ...stamp,
    kind: z.literal('reply'),
    text: z.string(),
    thought: z.optional(z.boolean()),
    /** The entry that began this reply, on an earlier page. */
    continues: z.optional(z.int()),
  }),
  z.object({ ...stamp, kind: z.literal('cut'), reply: z.int() }),
  z.object({ ...stamp, kind: z.literal('call'), tool: z.string(), subject: clipSchema, diff: z.optional(clipSchema) }),
  questionSchema,
  z.object({
    ...stamp,
    kind: z.literal('answer'),
    question: z.int(),
    call: z.int(),
    choice: choiceSchema,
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
    steps: z.array(z.object({ text: z.string(), state: z.enum(['pending', 'running', 'done']) })),
  }),
  z.object({ ...stamp, kind: z.literal('notice'), tone: z.enum(['info', 'warning']), sentence: z.string() }),
  z.object({
    ...stamp,
    kind: z.literal('end'),
    turn: z.int(),
    outcome: z.enum(['done', 'stopped', 'failed']),
    sentence: z.optional(z.string()),
    /** In milliseconds. */
    took: z.optional(z.number()),
  }),
]);

type AnyEntry = z.infer<typeof entrySchema>;
export type Entry<Kind extends AnyEntry['kind'] = AnyEntry['kind']> = Extract<AnyEntry, { kind: Kind }>;

/** An entry before the transcript has stamped it. */
export type NewEntry<Kind extends Entry['kind'] = Entry['kind']> = {
  [K in Kind]: Omit<Entry<K>, 'id' | 'at'>;
}[Kind];

/** Only these have `text`, which grows for as long as the entry is the last of the live page. */
export type StreamedKind = 'reply' | 'output';

/** Leaves out what this build does not know, such as a kind from a newer engine. */
export function readEntries(stored: readonly unknown[]): Entry[] {
  return stored.flatMap((entry) => entrySchema.safeParse(entry).data ?? []);
}
