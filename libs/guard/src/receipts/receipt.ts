// The schemas of a receipt and of the head, which records where the chain of receipts ends.
import { parseJsonLine } from '@belay/workspace/processes';
import * as z from 'zod/mini';

const answerSchema = z.object({
  choice: z.enum(['allow', 'always', 'deny']),
  device: z.optional(z.object({ id: z.string(), name: z.string() })),
});

const receiptSchema = z.object({
  seq: z.int(),
  /** The hash of the previous line. */
  prev: z.string(),
  call: z.string(),
  source: z.string(),
  workspace: z.string(),
  tool: z.string(),
  args: z.string(),
  policy: z.string(),
  /** For a command in a conversation: `workspace` or `read-only` if it was sandboxed, and otherwise `none`. */
  sandbox: z.optional(z.string()),
  /** What the call wanted beyond the sandbox. It was granted if the decision is `allow`. */
  access: z.optional(z.array(z.string())),
  /** This stays `ask` if the call ended before its question was answered. */
  decision: z.enum(['allow', 'ask', 'deny']),
  rule: z.string(),
  answer: z.optional(answerSchema),
  outcome: z.enum(['ok', 'failed', 'denied', 'stopped', 'unknown']),
  at: z.number(),
  ended: z.number(),
});
export type Receipt = z.infer<typeof receiptSchema>;

/** The part of a receipt that is stored before the tool runs. */
export type DecidedCall = Omit<Receipt, 'seq' | 'prev' | 'outcome' | 'ended'>;

const positionSchema = z.object({ seq: z.int(), hash: z.string() });
export type ChainPosition = z.infer<typeof positionSchema>;

/** An export's head also has `after`, the position just before the export's first receipt. */
const headSchema = z.object({ head: positionSchema, after: z.optional(positionSchema) });
export type Head = z.infer<typeof headSchema>;

export const START: ChainPosition = { seq: 0, hash: '' };

/** Stored as `prev` when the head is missing, so that later heads cannot hide that receipts may have been removed. */
export const HEAD_LOST = 'head lost';

export const readReceipt = (line: string): Receipt | undefined => receiptSchema.safeParse(parseJsonLine(line)).data;

export const parseHead = (line: string): Head | undefined => headSchema.safeParse(parseJsonLine(line)).data;
