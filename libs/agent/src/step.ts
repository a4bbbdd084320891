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
  /** How many memos the model was shown. The next step starts from the same one, so that prompt caches hold. */
  shown: z.number(),
  origin: z.object({
    api: z.string(),
    provider: z.string(),
    model: z.string(),
    providerThinkingLevel: z.string().optional(),
  }),
  content: z.array(Block),
});

export type Step = z.infer<typeof Step>;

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
