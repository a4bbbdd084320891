// What the handlers of a move's requests share.

import { landingPlanSchema } from '@belay/checkpoints/transfer';
import type { Environment } from '@belay/home';
import { moveRefusals, type Summary, subAgentRefusals } from '@belay/wire';
import * as z from 'zod/mini';
import type { WorkspaceTransfers } from '../options.ts';
import type { Services, StreamContext } from '../rpc/handler.ts';
import { checked } from './part-formats.ts';

export type MoveContext = StreamContext<keyof Services>;

const runnerSchema = z.object({ agent: z.optional(z.string()), model: z.optional(z.string()) });
/** An outside agent, or else the built-in agent's model. */
export type Runner = z.infer<typeof runnerSchema>;

/** The target's plan as the user has seen it, which the mover hands to both engines. `runner` replaces `wanted`. */
const landingSchema = z.object({
  plan: landingPlanSchema,
  protectedFiles: z.array(z.string()),
  wanted: runnerSchema,
  runner: runnerSchema,
});
export type Landing = z.infer<typeof landingSchema>;

export const readLanding = (landing: unknown): Landing => checked('plan', () => landingSchema.parse(landing));

export function findMovable({ store }: MoveContext, prefix: string): Summary {
  const summary = store.getByPrefix(prefix);
  if (summary.parent) throw subAgentRefusals.onlyForLooking(summary.parent);
  return summary;
}

export function loadTransfers({ transfers, caller }: MoveContext): Promise<WorkspaceTransfers> {
  if (!transfers) throw moveRefusals.notSupported(caller.machine);
  return transfers();
}

/** The environment that a window on this connection would give to tools (E4). */
export const findEnvironment = (
  { caller }: MoveContext,
  request: { readonly environment?: Environment },
): Environment | undefined => (caller.role.suppliesEnvironment && request.environment) || caller.origin.environment;

/** Throws unless the id is free here, or is that of a read-only copy, or of one of that copy's sub-agents. */
export function assertReplaceable({ store, caller }: MoveContext, id: string, root: string = id): void {
  const existing = store.find(id);
  const isReplaceable = id === root ? existing?.moved : existing?.parent === root;
  if (existing && !isReplaceable) throw moveRefusals.taken(id, caller.machine);
}
