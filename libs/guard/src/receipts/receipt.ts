// What a receipt holds, and the head that says where the chain of them ends.
import * as z from 'zod/mini';

const answerSchema = z.object({
  choice: z.enum(['allow', 'always', 'deny']),
  device: z.optional(z.object({ id: z.string(), name: z.string() })),
});

const receiptSchema = z.object({
  seq: z.int(),
  /** The hash of the line before. */
  prev: z.string(),
  call: z.string(),
  source: z.string(),
  workspace: z.string(),
  tool: z.string(),
  args: z.string(),
  policy: z.string(),
  /** Still `ask` if the call ended while its question waited. */
  decision: z.enum(['allow', 'ask', 'deny']),
  rule: z.string(),
  answer: z.optional(answerSchema),
  outcome: z.enum(['ok', 'failed', 'denied', 'stopped', 'unknown']),
  at: z.number(),
  ended: z.number(),
});
export type Receipt = z.infer<typeof receiptSchema>;

/** The part that is stored before the tool runs. */
export type Decided = Omit<Receipt, 'seq' | 'prev' | 'outcome' | 'ended'>;

const linkSchema = z.object({ seq: z.int(), hash: z.string() });
export type Link = z.infer<typeof linkSchema>;

/** An export's head also says which receipt the export comes after. */
const headSchema = z.object({ head: linkSchema, after: z.optional(linkSchema) });
export type Head = z.infer<typeof headSchema>;

export const START: Link = { seq: 0, hash: '' };

/** In place of a hash, so that a new head never vouches for a log that had lost its own. */
export const HEAD_LOST = 'head lost';

export const readReceipt = (line: string): Receipt | undefined => receiptSchema.safeParse(jsonIn(line)).data;

export const readHead = (line: string): Head | undefined => headSchema.safeParse(jsonIn(line)).data;

function jsonIn(line: string): unknown {
  try {
    return JSON.parse(line);
  } catch {
    return undefined;
  }
}
