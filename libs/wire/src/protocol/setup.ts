// Schemas for the requests about a user's set-up, and for the engine's replies. A long list takes several replies.
import * as z from 'zod/mini';
import { idSchema as id } from './fields.ts';

const text = z.optional(z.string());

/** A name that ends in a colon stands for the prompts of an MCP server that is not ready. */
const command = z.object({
  name: z.string(),
  alias: text,
  description: z.string(),
  hint: text,
  scope: z.string(),
  isStarting: z.optional(z.boolean()),
});
export type CustomCommand = z.infer<typeof command>;

/** `state` is `loaded`, `on demand` or `not loaded`. `path` is as a user would write it. */
const item = z.object({
  kind: z.string(),
  name: text,
  path: z.string(),
  state: z.string(),
  why: text,
  tokens: z.optional(z.number()),
});

const texts = z.array(z.string());

/** `notes` say what was left out or ignored, and `prompts` are the names of commands. */
const server = z.object({
  name: z.string(),
  scope: z.string(),
  state: z.string(),
  detail: text,
  notes: texts,
  tools: texts,
  prompts: texts,
});
export type ServerStatus = z.infer<typeof server>;

/** `word` replaces a command's argument from the offset `at` on. */
const completion = z.object({ at: z.number(), word: z.string(), label: z.string(), description: text });
export type ArgumentCompletion = z.infer<typeof completion>;

export const setupRequests = {
  'mcp-servers': z.object({ conversation: id }),
  'complete-argument': z.object({ conversation: id, command: z.string(), argument: z.string() }),
  commands: z.object({ conversation: id }),
  context: z.object({ conversation: id }),
};

export const setupMessages = {
  'mcp-servers': z.object({ server: z.optional(server), problem: text }),
  'complete-argument': z.object({ completions: z.array(completion) }),
  commands: z.object({ commands: z.array(command) }),
  /** The estimated tokens of each part of the next request. There is no `limit` while no model is set. */
  context: z.object({
    limit: z.optional(z.number()),
    parts: z.array(z.object({ name: z.string(), tokens: z.number() })),
  }),
  setup: z.object({ items: z.array(item) }),
};
