// Requests about a conversation as a whole: its workspace's paths, a search of it, a fork, and its removal.
import * as z from 'zod/mini';
import { count, id } from './fields.ts';

export const MAX_QUERY_LENGTH = 256;
const MAX_HITS = 20;
export const MAX_EXCERPT_LENGTH = 16_000;

const query = z.string().check(z.maxLength(MAX_QUERY_LENGTH));
const upTo = (most: number): z.ZodMiniInt => z.int().check(z.gte(0), z.lte(most));

export const conversationRequests = {
  paths: z.object({ conversation: id, query }),
  /** Newest first: `most` hits after the first `skip`, each with about `length` characters around it. */
  search: z.object({
    conversation: id,
    query,
    skip: count,
    most: upTo(MAX_HITS),
    length: upTo(MAX_EXCERPT_LENGTH),
  }),
  fork: z.object({ conversation: id, worktree: z.boolean() }),
  /** Without `force`, one with a turn or a queue is refused. */
  remove: z.object({ conversation: id, force: z.boolean() }),
  /** `after` is the `last` of an earlier answer. */
  removals: z.object({ after: z.int() }),
};

const hit = z.object({ at: z.number(), who: z.string(), text: z.string() });
export type Hit = z.infer<typeof hit>;

export const conversationMessages = {
  /** Best first, relative to the workspace. A folder's ends in a slash. */
  paths: z.object({ paths: z.array(z.string()) }),
  /** `until` is set when time ran out, and is how far back it had got. */
  hits: z.object({ hits: z.array(hit), more: z.boolean(), until: z.optional(z.number()) }),
  forked: z.object({ conversation: id, workspace: z.string() }),
  /** `queued` has the messages that had not run. */
  removed: z.object({ conversation: id, title: z.string(), queued: z.array(z.string()) }),
  removals: z.object({ conversations: z.array(id), last: z.int() }),
};
