// The record that a conversation leaves behind when it moves to another engine (M2).
import * as z from 'zod/mini';
import { hashSchema, idSchema as id } from './fields.ts';

export const machineNameSchema: z.ZodMiniString<string> = z.string().check(z.maxLength(255));

/** A way to reach an engine: an ssh destination, or a name at a relay. It is a hint, which only the engine's id proves. */
export const engineRouteSchema = z.object({
  via: z.enum(['ssh', 'relay']),
  address: machineNameSchema,
  relay: z.optional(z.string().check(z.maxLength(2048))),
});
export type EngineRoute = z.infer<typeof engineRouteSchema>;

export const moveTargetSchema = z.object({
  /** As in that engine's `welcome`. */
  engine: id,
  /** What the user who moved the conversation calls that machine. */
  machine: machineNameSchema,
  routes: z.array(engineRouteSchema).check(z.maxLength(8)),
});

export const forwardingSchema = z.extend(moveTargetSchema, {
  move: id,
  at: z.number(),
  /** The conversation's folder at the target. Its id is the same there. */
  workspace: z.string(),
  /** Starts the copy that is staged at the target. */
  secret: hashSchema,
  /** True once the source has been told that the target has started. */
  isStarted: z.optional(z.boolean()),
});
export type Forwarding = z.infer<typeof forwardingSchema>;
