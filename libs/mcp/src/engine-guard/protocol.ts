// What a wrapper or the plugin asks of the engine's guard. Each request is a line of JSON in the body of one long POST.
import * as z from 'zod/mini';

/** The file with which a process finds the engine's guard. */
export const addressSchema = z.object({ url: z.string(), token: z.string() });

export const sourceSchema = z.enum(['mcp', 'opencode']);
export type CallSource = z.infer<typeof sourceSchema>;

/** JSON leaves out the arguments of a call that has none. */
const argsSchema = z._default(z.unknown(), null);
const writeSchema = z.object({ kind: z.literal('write'), path: z.string(), diff: z.string() });
const actionSchema = z.union([
  writeSchema,
  z.object({ kind: z.literal('files'), files: z.array(writeSchema) }),
  z.object({ kind: z.literal('read'), path: z.string() }),
  z.object({ kind: z.literal('run'), command: z.string() }),
  z.object({ kind: z.literal('external'), name: z.string(), args: argsSchema }),
  z.object({ kind: z.literal('none') }),
]);
const answerSchema = z.object({
  choice: z.enum(['allow', 'deny']),
  device: z.optional(z.object({ id: z.literal('mcp'), name: z.string().check(z.maxLength(64)) })),
});

/** Only `before` gets a reply, which is its ruling on one line. */
export const requestSchema = z.discriminatedUnion('type', [
  z.object({
    type: z.literal('before'),
    call: z.object({ id: z.string(), tool: z.string(), args: argsSchema, action: actionSchema }),
    answer: z.optional(answerSchema),
  }),
  z.object({
    type: z.literal('after'),
    id: z.string(),
    outcome: z.enum(['ok', 'failed', 'denied', 'stopped', 'unknown']),
  }),
  z.object({ type: z.literal('spend'), cost: z.number() }),
]);
