// Gathers the schemas of all messages between a surface and an engine. Each stream starts with one of `requests`.

import * as z from 'zod/mini';
import type { MessageOf } from '../connection/message.ts';
import { agentSessionMessages, agentSessionRequests } from './agent-sessions.ts';
import { applyMessages, applyRequests } from './apply.ts';
import { conversationMessages, conversationRequests } from './conversations.ts';
import { feedMessages, feedRequests, summarySchema } from './feed.ts';
import { bytes, count, hashSchema as hash, idSchema as id, nothing } from './fields.ts';
import { fileMessages, fileRequests } from './files.ts';
import { moveMessages, moveRequests } from './move.ts';
import { noteMessages, noteRequests } from './notes.ts';
import { portMessages, portRequests } from './ports.ts';
import { attention, pushRequests } from './push.ts';
import { remoteCommandMessages, remoteCommandRequests } from './remote-commands.ts';
import { reviewMessages, reviewRequests } from './review.ts';
import { sandboxMessages, sandboxRequests } from './sandbox.ts';
import { searchMessages, searchRequests } from './search.ts';
import { setupMessages, setupRequests } from './setup.ts';
import { sharingMessages, sharingRequests } from './sharing.ts';
import { buildSchema as build } from './version.ts';

const hex = z.string().check(z.regex(/^(?:[0-9a-f]{2})*$/));
const environment = z.record(z.string(), z.string());

export const worktreeSchema = z.object({ branch: z.optional(z.string()) });
export type WorktreeChoice = z.infer<typeof worktreeSchema>;

const opening = z.object({
  /**
   * `latest` opens the workspace's newest conversation, and `new` the one with this id. Both create a conversation with
   * this id if there is none. `existing` takes the id as a prefix, and never creates one.
   */
  mode: z.enum(['latest', 'existing', 'new']),
  conversation: id,
  /** The workspace: an absolute path, or one relative to the transport's default folder. */
  dir: z.optional(z.string()),
  /** If the conversation is created, it gets a git worktree of that workspace's repository. */
  worktree: z.optional(worktreeSchema),
  /** The Yjs state vector of the replica's live page. */
  vector: z.optional(hex),
});
export type Opening = z.infer<typeof opening>;

export const requests = {
  /** `machine` is the user's name for the engine's machine, which the engine then uses in its refusals. */
  hello: z.object({
    protocol: z.int(),
    oldest: z.int(),
    build,
    open: z.optional(opening),
    machine: z.optional(z.string()),
  }),
  open: opening,
  blob: z.object({ conversation: id, hash }),
  upload: z.object({ conversation: id, name: z.string(), size: count, hash, folder: z.optional(z.boolean()) }),
  export: z.object({ conversation: z.optional(id), dir: z.optional(z.string()) }),
  checkpoints: z.object({ conversation: id }),
  status: nothing,
  stop: nothing,
  serve: z.object({ relay: z.string(), token: z.optional(z.string()), dir: z.string(), environment }),
  unserve: nothing,
  pair: nothing,
  /** Tells the engine to read the device list from its store again. The request itself cannot revoke anything (S4). */
  recheck: nothing,
  ...agentSessionRequests,
  ...applyRequests,
  ...conversationRequests,
  ...feedRequests,
  ...fileRequests,
  ...moveRequests,
  ...noteRequests,
  ...portRequests,
  ...pushRequests,
  ...remoteCommandRequests,
  ...reviewRequests,
  ...sandboxRequests,
  ...searchRequests,
  ...setupRequests,
  ...sharingRequests,
};
export type Request<Type extends keyof typeof requests = keyof typeof requests> = MessageOf<typeof requests, Type>;

/** The messages that a window sends on the stream of an open conversation. */
export const windowMessages = {
  join: z.object({ window: id, first: z.boolean(), environment: z.optional(environment) }),
  controls: z.object({ generation: id, data: bytes }),
  draft: z.object({ id, data: bytes }),
  /** A user is at a window without the keyboard. The engine checks whether the other windows are still connected. */
  probe: nothing,
  attention,
  /** A user has seen how this turn ended. */
  seen: z.object({ turn: z.int() }),
};
export type WindowMessage = MessageOf<typeof windowMessages>;

/** The messages that follow an `upload` request, once the engine has replied with `want`. */
export const uploadMessages = { chunk: z.object({ data: bytes }) };
export type UploadMessage = MessageOf<typeof uploadMessages>;

const serving = z.object({ name: z.string(), relay: z.string(), dir: z.string(), down: z.optional(z.string()) });
export type Serving = z.infer<typeof serving>;

/** The messages that an engine sends, on any stream. */
export const engineMessages = {
  welcome: z.object({
    engine: id,
    machine: z.string(),
    device: z.string(),
    deviceName: z.optional(z.string()),
    /** Confirms that the engine reads a message's `mode`, which an older one ignores. */
    checksModes: z.optional(z.boolean()),
    /** Set through a relay: a number that changes whenever the device is paired again. */
    pairing: z.optional(z.number()),
    build,
    now: z.number(),
  }),

  /** `inWorktree` confirms that the engine has read the opening's `worktree`, which an older one ignores. */
  opened: z.object({
    conversation: id,
    workspace: z.string(),
    inWorktree: z.optional(z.boolean()),
    /** As in its summary. */
    hasArrived: z.optional(z.boolean()),
    /** For a guest, when the share expires. */
    expires: z.optional(z.number()),
  }),
  /** The latest sealed page, sent ahead because the window is about to need it. */
  sealed: z.object({ data: bytes }),
  /** A whole live page, which replaces the window's copy. */
  page: z.object({ data: bytes }),
  /** An update to the live page. */
  live: z.object({ data: bytes }),
  /** A whole controls document, which replaces the window's copy. */
  generation: z.object({ generation: id, data: bytes }),
  controls: z.object({ data: bytes }),
  draft: z.object({ id, at: z.number(), empty: z.boolean(), data: bytes }),
  /**
   * Answers a control request. Every outcome but `retry` is final. All but `done` return the text to the user,
   * except that after `moved` a window may send the request to the conversation's new engine.
   */
  ack: z.object({ id, outcome: z.string(), sentence: z.optional(z.string()), code: z.optional(z.string()) }),
  /** An error that the engine could not write in the transcript, such as a full disk. */
  trouble: z.object({ sentence: z.string() }),

  /** Asks an uploader for the file's bytes from `offset` on. */
  want: z.object({ offset: count }),
  checkpoints: z.object({ checkpoints: z.array(z.object({ number: z.int(), gist: z.string(), at: z.number() })) }),
  /** The upload is complete, and the file is at this path. */
  landed: z.object({ path: z.string() }),
  status: z.object({
    pid: z.int(),
    build,
    started: z.number(),
    windows: z.int(),
    loaded: z.int(),
    active: z.array(summarySchema),
    serving: z.optional(serving),
  }),
  serving,
  code: z.object({ name: z.string(), relay: z.string(), code: z.string() }),
  paired: z.object({ device: z.string() }),
  /** The pairing code can no longer be used. */
  spent: z.object({ why: z.string() }),
  ...agentSessionMessages,
  ...conversationMessages,
  ...feedMessages,
  ...fileMessages,
  ...moveMessages,
  chunk: z.object({ data: bytes }),
  ...noteMessages,
  ...portMessages,
  ...remoteCommandMessages,
  ...applyMessages,
  ...reviewMessages,
  ...sandboxMessages,
  ...searchMessages,
  ...setupMessages,
  ...sharingMessages,
};
export type EngineMessage<Type extends keyof typeof engineMessages = keyof typeof engineMessages> = MessageOf<
  typeof engineMessages,
  Type
>;
