// Schemas for the requests about grants and jobs, and for the engine's replies.
import * as z from 'zod/mini';
import { idSchema as id } from './fields.ts';

/** `number` counts through all the machine's grants. `where` is a folder, a repository or a conversation. */
const grant = z.object({ number: z.int(), label: z.string(), where: z.string() });
export type Grant = z.infer<typeof grant>;

export const sandboxRequests = {
  /** With a conversation, only the grants that apply to it are listed. */
  grants: z.object({ conversation: z.optional(id) }),
  revoke: z.object({ number: z.int(), conversation: z.optional(id) }),
  job: z.object({ conversation: id, job: z.int() }),
};

export const sandboxMessages = {
  /** In reply to `revoke`, this has the grant that was revoked. */
  grants: z.object({ grants: z.array(grant) }),
  job: z.object({ output: z.string() }),
};
