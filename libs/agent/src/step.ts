// One model call as it is stored. It comes back from the store as unknown JSON, perhaps from another agent.
import * as z from 'zod';

/** Loose, because providers sign their blocks and want the signatures back. */
const Block = z.discriminatedUnion('type', [
  z.looseObject({ type: z.literal('text'), text: z.string() }),
  z.looseObject({ type: z.literal('thinking'), thinking: z.string() }),
  z.looseObject({
    type: z.literal('toolCall'),
    id: z.string(),
    name: z.string(),
    arguments: z.record(z.string(), z.unknown()),
    argumentsError: z.string().optional(),
  }),
]);

export const Step = z.object({
  id: z.string(),
  /** In the context after this step, by the provider's count, if it gave one. */
  tokens: z.number().optional(),
  /** The request, by the server's count and in words, where the server might drop part of a later one. */
  sent: z.object({ tokens: z.number(), words: z.number() }).optional(),
  origin: z.object({
    api: z.string(),
    provider: z.string(),
    model: z.string(),
    providerThinkingLevel: z.string().optional(),
  }),
  content: z.array(Block),
});

export type Step = z.infer<typeof Step>;

/** Stored as a step. It stands for all that came before it, but for the last `kept` memos. */
export const Summary = z.object({
  summary: z.string(),
  kept: z.number(),
  /** The message that the turn was working on, if it is not among those. */
  prompt: z.string().optional(),
});

export type Summary = z.infer<typeof Summary>;

/** Starts the id of each step, and so of each of its calls. */
export const CALL_PREFIX = 'call_';

export interface Call {
  /** Unique in the conversation, which a provider's own id is not: some start from `call_0` in every reply. */
  readonly id: string;
  readonly block: Extract<Step['content'][number], { type: 'toolCall' }>;
}

export function callsOf(step: Step): Call[] {
  return step.content
    .filter((block) => block.type === 'toolCall')
    .map((block, index) => ({ id: `${step.id}_${index}`, block }));
}
