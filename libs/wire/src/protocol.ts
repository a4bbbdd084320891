// Every message between a surface and an engine. A stream starts with one of `requests`.
import * as z from 'zod/mini';
import { conversationMessages, conversationRequests } from './conversation-protocol.ts';
import { bytes, count, hash, id, nothing } from './fields.ts';
import { fileMessages, fileRequests } from './file-protocol.ts';
import type { MessageOf } from './message.ts';
import { noteMessages, noteRequests } from './note-protocol.ts';
import { attention, pushRequests } from './push-protocol.ts';

export { type Hit, MAX_EXCERPT_LENGTH, MAX_QUERY_LENGTH } from './conversation-protocol.ts';
export {
  type FolderRow,
  type Found,
  LISTING_ROWS,
  MAX_PATH_LENGTH,
  MAX_STAT_PATHS,
  type Prefix,
} from './file-protocol.ts';

/** Raised only for a change that an older peer cannot ignore. New fields, messages and entries need none. */
export const PROTOCOL = 1;
/** The oldest protocol that this build still speaks. */
export const OLDEST_PROTOCOL = 1;

const hex = z.string().check(z.regex(/^(?:[0-9a-f]{2})*$/));
const environment = z.record(z.string(), z.string());

export const buildSchema = z.object({ version: z.string(), time: z.number() });
export type Build = z.infer<typeof buildSchema>;
const build = buildSchema;

/** By version, and within one version by when it was built. */
export function isNewer(a: Build, b: Build): boolean {
  const [these = [], those = []] = [a, b].map(({ version, time }) => [...version.split('.', 3).map(parseFloat), time]);
  const differs = these.findIndex((number, index) => number !== those[index]);
  return (these[differs] ?? 0) > (those[differs] ?? 0);
}

const opening = z.object({
  /** `latest` in the workspace, or else a new one with this id; an `existing` one, by prefix; or `new` if need be. */
  mode: z.enum(['latest', 'existing', 'new']),
  conversation: id,
  /** The workspace: absolute, or relative to the transport's default. */
  dir: z.optional(z.string()),
  /** The state vector of the live page that the replica holds. */
  vector: z.optional(hex),
});
export type Opening = z.infer<typeof opening>;

export const requests = {
  hello: z.object({ protocol: z.int(), oldest: z.int(), build, open: z.optional(opening) }),
  open: opening,
  blob: z.object({ conversation: id, hash }),
  upload: z.object({ conversation: id, name: z.string(), size: count, hash }),
  list: z.object({ dir: z.optional(z.string()) }),
  export: z.object({ conversation: z.optional(id), dir: z.optional(z.string()) }),
  checkpoints: z.object({ conversation: id }),
  status: nothing,
  stop: nothing,
  serve: z.object({ relay: z.string(), token: z.optional(z.string()), dir: z.string(), environment }),
  unserve: nothing,
  pair: nothing,
  /** The list of devices in the store has changed. It says nothing of how. */
  recheck: nothing,
  ...conversationRequests,
  ...fileRequests,
  ...noteRequests,
  ...pushRequests,
};
export type Request<Type extends keyof typeof requests = keyof typeof requests> = MessageOf<typeof requests, Type>;

/** What a window says in a conversation that it has opened. */
export const windowMessages = {
  join: z.object({ window: id, first: z.boolean(), environment: z.optional(environment) }),
  controls: z.object({ generation: id, data: bytes }),
  draft: z.object({ id, data: bytes }),
  /** A person is at a watcher, and would like to know whether the holder is still there. */
  probe: nothing,
  attention,
};
export type WindowMessage = MessageOf<typeof windowMessages>;

/** What follows an `upload`, once the engine has said what it wants. */
export const uploadMessages = { chunk: z.object({ data: bytes }) };
export type UploadMessage = MessageOf<typeof uploadMessages>;

const summary = z.object({
  id,
  workspace: z.string(),
  title: z.string(),
  updated: z.number(),
  messages: z.int(),
  /** `idle`, `running` or `waiting`. */
  state: z.string(),
});
export type Summary = z.infer<typeof summary>;

const serving = z.object({ name: z.string(), relay: z.string(), dir: z.string(), down: z.optional(z.string()) });
export type Serving = z.infer<typeof serving>;

/** What an engine says, on any stream. */
export const engineMessages = {
  welcome: z.object({
    engine: id,
    machine: z.string(),
    device: z.string(),
    /** Through a relay: a number that changes whenever the device is paired again. */
    pairing: z.optional(z.number()),
    build,
    now: z.number(),
  }),

  opened: z.object({ conversation: id, workspace: z.string() }),
  /** A sealed page that the window is about to need. */
  sealed: z.object({ data: bytes }),
  /** A whole live page, in place of the one that the window holds. */
  page: z.object({ data: bytes }),
  /** A change to the live page. */
  live: z.object({ data: bytes }),
  /** The whole controls, in place of those that the window holds. */
  generation: z.object({ generation: id, data: bytes }),
  controls: z.object({ data: bytes }),
  draft: z.object({ id, at: z.number(), empty: z.boolean(), data: bytes }),
  /** Every outcome but `retry` is stored and final. All but `done` give the text back to the person. */
  ack: z.object({ id, outcome: z.string(), sentence: z.optional(z.string()) }),
  /** Something that the engine could not write in the transcript, such as that its disk is full. */
  trouble: z.object({ sentence: z.string() }),

  chunk: z.object({ data: bytes }),
  want: z.object({ offset: count }),
  checkpoints: z.object({ checkpoints: z.array(z.object({ number: z.int(), gist: z.string(), at: z.number() })) }),
  landed: z.object({ path: z.string() }),
  conversations: z.object({ workspace: z.optional(z.string()), conversations: z.array(summary) }),
  status: z.object({
    pid: z.int(),
    build,
    started: z.number(),
    windows: z.int(),
    loaded: z.int(),
    active: z.array(summary),
    serving: z.optional(serving),
  }),
  serving,
  code: z.object({ name: z.string(), relay: z.string(), code: z.string() }),
  paired: z.object({ device: z.string() }),
  spent: z.object({ why: z.string() }),
  ...conversationMessages,
  ...fileMessages,
  ...noteMessages,
};
export type EngineMessage<Type extends keyof typeof engineMessages = keyof typeof engineMessages> = MessageOf<
  typeof engineMessages,
  Type
>;
