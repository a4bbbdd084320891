// What a conversation's agent lets a person choose from, and what a person can ask for besides a reply.
import * as z from 'zod/mini';

/** What `--agent` calls the built-in agent. */
export const BUILT_IN = 'belay';

/** A task's argument stays in the status while it waits and runs. */
const MAX_ARGUMENT_LENGTH = 32 * 1024;

export const nameSchema: z.ZodMiniString<string> = z.string().check(z.minLength(1), z.maxLength(256));

export const taskSchema = z.object({ name: nameSchema, argument: z.string().check(z.maxLength(MAX_ARGUMENT_LENGTH)) });
export type Task = z.infer<typeof taskSchema>;

const optionSchema = z.object({ id: z.string(), name: z.optional(z.string()), description: z.optional(z.string()) });
const commandSchema = z.object({ name: z.string(), description: z.string(), hint: z.optional(z.string()) });

export const offersSchema = z.object({
  models: z.optional(z.array(optionSchema)),
  modes: z.optional(z.array(optionSchema)),
  mode: z.optional(z.string()),
  commands: z.optional(z.array(commandSchema)),
  /** The outside agents that are installed on the engine's machine. */
  agents: z.optional(z.array(z.string())),
});
export type Offers = z.infer<typeof offersSchema>;
