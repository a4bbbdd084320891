// Schemas for the feed: the summaries of an engine's conversations, and every change to them (M1).
import * as z from 'zod/mini';
import { count, idSchema as id } from './fields.ts';
import { forwardingSchema } from './forwarding.ts';

export const summarySchema = z.object({
  id,
  workspace: z.string(),
  title: z.string(),
  /** For a sub-agent's conversation, the one that started it. No list has such a conversation. */
  parent: z.optional(id),
  /** When the last message started. */
  updated: z.number(),
  messages: z.int(),
  /** `idle`, `running` or `waiting`. */
  state: z.string(),
  /** When the state last changed. */
  since: z.optional(z.number()),
  /** One line: the question, the running call, the start of the last reply, or why the turn failed. */
  doing: z.optional(z.string()),
  /** The running turn, as a request to stop it must name it. */
  turn: z.optional(z.object({ id: z.int(), at: z.number() })),
  /** The first open question, as the transcript has it. */
  question: z.optional(z.unknown()),
  /** How the last turn ended: `done`, `stopped` or `failed`. */
  outcome: z.optional(z.string()),
  /** True until a user has seen that. */
  isUnseen: z.optional(z.boolean()),
  /** The repository's main checkout, and the workspace's branch, when a turn last started or ended. */
  checkout: z.optional(z.object({ repository: z.optional(z.string()), branch: z.optional(z.string()) })),
  /** The lines that the conversation has added and removed. */
  lines: z.optional(z.object({ added: count, removed: count })),
  /** The steps of the plan that the latest turn has worked on. */
  progress: z.optional(z.object({ done: count, total: count })),
  /** In US dollars. */
  cost: z.optional(z.number()),
  /** Set on the read-only copy that a move has left. */
  moved: z.optional(forwardingSchema),
  /** True if it was moved here, and is still here. */
  hasArrived: z.optional(z.boolean()),
});
export type Summary = z.infer<typeof summarySchema>;

/** Leaves out the conversations that are not `waiting`, and the questions of those that are. */
const waitingOnly = z.optional(z.boolean());

export const feedRequests = {
  list: z.object({ dir: z.optional(z.string()), waitingOnly }),
  /** Streams a conversation's summary each time that it changes, and its id when it is removed. */
  watch: z.object({ waitingOnly }),
  /** Streams the replies, warnings and end of the agent's latest turn as `export` does, which counts as seeing it. */
  'last-turn': z.object({ conversation: id }),
};

export const feedMessages = {
  conversations: z.object({
    workspace: z.optional(z.string()),
    conversations: z.array(summarySchema),
    removed: z.optional(z.array(id)),
  }),
};
