// Schemas for starting and ending a share, which lets one guest watch one conversation.
import * as z from 'zod/mini';
import { idSchema as id } from './fields.ts';

export const MAX_SHARE_MS: number = 30 * 24 * 60 * 60 * 1000;

/** `state` is `invited`, `locked` (by wrong codes), `watching` or `away`. `expires` is on the engine's clock. */
const share = z.object({ name: z.string(), state: z.string(), expires: z.number() });
export type ShareSummary = z.infer<typeof share>;

export const sharingRequests = {
  share: z.object({ conversation: id, ms: z.int().check(z.gte(1), z.lte(MAX_SHARE_MS)) }),
  /** Ends one guest's share, or without a name all of the conversation's. It cannot touch a paired device (S4). */
  unshare: z.object({ conversation: id, name: z.optional(z.string()) }),
};

export const sharingMessages = {
  /** `down` says why the relay cannot be reached at present. */
  invitation: z.object({ link: z.string(), code: z.string(), down: z.optional(z.string()) }),
  /** On a window's stream, the conversation's shares after each change. In reply to `unshare`, those that it ended. */
  shares: z.object({ shares: z.array(share) }),
};
