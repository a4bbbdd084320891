// Schemas for completing a workspace's paths, and for searching, forking and removing a conversation.
import * as z from 'zod/mini';
import { count, idSchema as id } from './fields.ts';

export const MAX_QUERY_LENGTH = 256;
const MAX_HITS = 20;
export const MAX_EXCERPT_LENGTH = 16_000;

const query = z.string().check(z.maxLength(MAX_QUERY_LENGTH));
const upTo = (most: number): z.ZodMiniInt => z.int().check(z.gte(0), z.lte(most));

export const conversationRequests = {
  paths: z.object({ conversation: id, query }),
  /**
   * Returns up to `most` hits after the first `skip`, newest first, each as an excerpt of about `length` characters.
   */
  search: z.object({
    conversation: id,
    query,
    skip: count,
    most: upTo(MAX_HITS),
    length: upTo(MAX_EXCERPT_LENGTH),
  }),
  fork: z.object({ conversation: id, worktree: z.boolean() }),
  /** Without `force`, a conversation with a running turn or queued messages is not removed. */
  remove: z.object({ conversation: id, force: z.boolean() }),
  /** Lists removed conversations. `after` is the `last` value of an earlier reply. */
  removals: z.object({ after: z.int() }),
};

const hit = z.object({ at: z.number(), who: z.string(), text: z.string() });
export type Hit = z.infer<typeof hit>;

export const conversationMessages = {
  /** Best match first, relative to the workspace. A folder's path ends in a slash. */
  paths: z.object({ paths: z.array(z.string()) }),
  /** `until` is set when the search timed out, and is the time of the oldest entry that it reached. */
  hits: z.object({ hits: z.array(hit), more: z.boolean(), until: z.optional(z.number()) }),
  forked: z.object({ conversation: id, workspace: z.string() }),
  /** `queued` has the text of the messages that had not run. */
  removed: z.object({ conversation: id, title: z.string(), queued: z.array(z.string()) }),
  removals: z.object({ conversations: z.array(id), last: z.int() }),
};
