// Schemas for bringing a conversation's changes to the checkout on a device. On one stream, the engine says which
// repository it works in, lists the changed files when asked, and then sends the contents that the device lacks.
import * as z from 'zod/mini';
import type { MessageOf } from '../connection/message.ts';
import { hashSchema, idSchema as id, nothing } from './fields.ts';

export const MAX_OFFERED_COMMITS = 1000;
export const MAX_OFFERED_REMOTES = 20;
/** The most items that a message of this stream lists. */
const OFFER_PAGE = 500;

/** A path from the top of the checkout, with one character for each byte. */
const name = z.string().check(z.maxLength(8192));
const blob = z.string().check(z.regex(/^[0-9a-f]{40}$/));
const version = z.optional(z.object({ mode: z.string().check(z.maxLength(16)), hash: blob }));
const page = <Item extends z.ZodMiniType>(item: Item): z.ZodMiniArray<Item> =>
  z.array(item).check(z.maxLength(OFFER_PAGE));

const origin = z.object({
  conversation: id,
  /** The latest commits, newest first, and then the first ones of the repository. */
  commits: z.array(z.string().check(z.regex(/^[0-9a-f]{40,64}$/))).check(z.maxLength(MAX_OFFERED_COMMITS)),
  /** A hash of the address of each git remote, since an address may hold a password. */
  remotes: z.array(hashSchema).check(z.maxLength(MAX_OFFERED_REMOTES)),
  /** If the work moved out of a folder that had no commit, a hash of that folder's path. */
  firstFolder: z.optional(hashSchema),
  /** Others work in the same folder, and their edits are in both versions of a file. */
  isShared: z.boolean(),
  /** The earliest changes are missing, because their checkpoints have expired. */
  isPartial: z.boolean(),
});
export type OfferOrigin = z.infer<typeof origin>;

const offeredFile = z.object({
  name,
  from: version,
  to: version,
  /** A version between the two that another checkout is known to have had. */
  shared: version,
  /** `from` is from a later commit than the conversation's start. */
  isMerged: z.optional(z.boolean()),
  /** The file has changed, but its content stays on its machine. It then has no versions. */
  isWithheld: z.optional(z.boolean()),
});
export type OfferedFile = z.infer<typeof offeredFile>;

export const applyRequests = {
  /** Answered with `offer`. */
  'offer-changes': z.object({ conversation: id }),
};

/** What the device sends next: each list in pages, and then `listed`. */
export const offerReplies = {
  /** The files that this checkout has been given before. Answered with `offered-files`, and then `listed`. */
  'applied-files': z.object({ items: page(name) }),
  /** Answered, for each blob in turn, with chunks of it in raw deflate, and then `blob-end`. */
  'wanted-blobs': z.object({ items: page(blob) }),
  listed: nothing,
};

export type OfferReply = MessageOf<typeof offerReplies>;

export const applyMessages = {
  offer: origin,
  'offered-files': z.object({ items: page(offeredFile) }),
  listed: nothing,
  'blob-end': nothing,
};

/** Splits a list into pages. */
export const toOfferPages = <Item>(items: readonly Item[]): Item[][] =>
  Array.from({ length: Math.ceil(items.length / OFFER_PAGE) }, (_, at) =>
    items.slice(at * OFFER_PAGE, (at + 1) * OFFER_PAGE),
  );
