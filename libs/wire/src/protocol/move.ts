// Schemas for moving a conversation (M2). The engines never meet: a mover passes each one's messages to the other.
import * as z from 'zod/mini';
import type { MessageOf } from '../connection/message.ts';
import { bytes, count, hashSchema as hash, idSchema as id, nothing } from './fields.ts';
import { engineRouteSchema, forwardingSchema, machineNameSchema, moveTargetSchema } from './forwarding.ts';

/** Raise this when an engine would misread the parts that another sends. */
export const MOVE_FORMAT = 1;
export const MAX_OFFERED_PARTS = 500;
/** A paused conversation goes on at the source if its mover has been silent for this long. */
export const MOVE_LEASE_MS = 20_000;

/** Only a local peer's is used, as the environment of a window would be (E4). */
const environment = z.optional(z.record(z.string(), z.string()));

/** What the conversation runs with. `agent` is an outside agent. */
const needs = z.object({
  agent: z.optional(z.string()),
  model: z.optional(z.string()),
  mode: z.optional(z.string()),
});

/** A piece of a conversation, named by its hash so that a target which has it is not sent it again. */
const movePartSchema = z.object({
  /** A `file` belongs to an attachment, and the `pack` is the workspace. The other kinds come from the store. */
  kind: z.enum([
    'page',
    'text',
    'history',
    'requests',
    'spans',
    'draft',
    'comments',
    'state',
    'file',
    'manifest',
    'commits',
    'pack',
  ]),
  /** The conversation, or one of its sub-agents'. */
  conversation: id,
  hash,
  size: count,
  /** A draft's id, or a file's path in the folder of attachments. */
  name: z.optional(z.string().check(z.maxLength(4096))),
  /** A file's permission bits. */
  mode: z.optional(count),
});
export type MovePart = z.infer<typeof movePartSchema>;

/** `files` and `landing` describe the workspace and its place at the target. Only the engines read them. */
const described = z.object({ conversation: id, format: z.int(), needs, bytes: count, files: z.unknown() });
const move = { conversation: id, move: id };

export const moveRequests = {
  /** To the source. Changes nothing, and is answered with `move-source`, or with `moved` if it has gone already. */
  'move-check': z.object({ conversation: id }),
  /** To the target. Changes nothing. */
  'move-plan': z.extend(described, { source: id, dir: z.optional(z.string()), environment }),
  /** These two are one attempt, at the source and at the target. */
  'move-out': z.object({ ...move, landing: z.unknown(), target: moveTargetSchema }),
  'move-in': z.object({ ...move, landing: z.unknown(), from: machineNameSchema, environment }),
  /** Delivers the source's commit to the target. It may be repeated. */
  'move-start': z.object({ ...move, engine: id, secret: hash, environment }),
  /** Tells the source the target's answer. After a `false`, the source owns the conversation again. */
  'move-settle': z.object({ ...move, isStarted: z.boolean() }),
  /** Gives an attempt up: the source will not commit it now, and the target drops what it has staged. */
  'move-discard': z.object(move),
};

/** What the source sends to the target. The wanted parts of each offer follow it in order, as chunks. */
export const moveSourceMessages = {
  /** The offers that are `isFinal` list the whole of the paused conversation. Earlier ones only send parts ahead. */
  'move-offer': z.object({
    parts: z.array(movePartSchema).check(z.maxLength(MAX_OFFERED_PARTS)),
    isFinal: z.boolean(),
  }),
  chunk: z.object({ data: bytes }),
  /** Ends the last offer. `lock` is the hash of the secret that the commit will reveal. */
  'move-sealed': z.object({ lock: hash }),
};
export type MoveSourceMessage = MessageOf<typeof moveSourceMessages>;

/** What the target sends to the source. */
export const moveTargetMessages = {
  /** For each part of the offer, how many of its bytes the target has. */
  'move-want': z.object({ offsets: z.array(count).check(z.maxLength(MAX_OFFERED_PARTS)) }),
  /** The copy is complete, checked and synced. The source commits when it gets this. */
  'move-staged': z.object({ workspace: z.string() }),
  /** From the mover itself, to renew the lease. */
  'move-alive': nothing,
};
export type MoveTargetMessage = MessageOf<typeof moveTargetMessages>;

export const moveMessages = {
  ...moveSourceMessages,
  ...moveTargetMessages,
  /** Each of `staysBehind` is a phrase, such as "the added folder /data". */
  'move-source': z.extend(described, {
    title: z.string(),
    workspace: z.string(),
    staysBehind: z.array(z.string()),
    /** What the move ends for good, as phrases. The user is asked first. */
    losses: z.optional(z.array(z.string())),
    /** The changed files that run by themselves or configure an agent. Only a person lets them go (M3). */
    protectedPaths: z.optional(z.array(z.string())),
  }),
  /** `changes` has a sentence for each thing that will be different there, such as the model. */
  'move-target': z.object({
    workspace: z.string(),
    /** An estimate of what is sent, with the workspace. */
    bytes: count,
    landing: z.unknown(),
    changes: z.array(z.string()),
    routes: z.array(engineRouteSchema),
  }),
  /** What keeps the conversation from pausing, and how long that has before it is interrupted. */
  'move-waiting': z.object({ waitsFor: z.string(), leftMs: count }),
  'move-paused': nothing,
  moved: z.object({ conversation: id, forwarding: forwardingSchema }),
  /** False if the target no longer has the staged copy, and so will never start it. */
  'move-outcome': z.object({ isStarted: z.boolean() }),
};
