// The messages for files on the engine's machine. A path is absolute, or starts at `~`, or is in the workspace.
import * as z from 'zod/mini';
import { id as conversation, hash, count as size } from './fields.ts';

export const MAX_PATH_LENGTH = 4096;
export const MAX_STAT_PATHS = 200;
export const LISTING_ROWS = 2_000;

const path = z.string().check(z.maxLength(MAX_PATH_LENGTH));

/** Its path is the real one. */
const found = z.object({ path, kind: z.enum(['file', 'folder']), size, modified: z.number(), executable: z.boolean() });
export type Found = z.infer<typeof found>;

/** `other` cannot be had: it is a device, a pipe or a socket, or a link that leads nowhere or out. */
const row = z.object({
  name: z.string(),
  kind: z.enum(['file', 'folder', 'other']),
  size: z.optional(size),
  modified: z.optional(z.number()),
});
export type FolderRow = z.infer<typeof row>;

/** The workspace, the conversation's attachments, and any folders that were added. */
const places = z.array(path);

/** The beginning of a file, or all of it. */
const prefix = z.object({ size, hash });
export type Prefix = z.infer<typeof prefix>;

export const fileRequests = {
  stat: z.object({ conversation, paths: z.array(path).check(z.maxLength(MAX_STAT_PATHS)) }),
  /** As `stat` for one path, but it is refused with the reason. */
  find: z.object({ conversation, path }),
  /** `after` is a page's `next`. Only names that contain `match` are listed, in any letter case. */
  folder: z.object({ conversation, path, after: z.optional(path), match: z.optional(path) }),
  /** What is `held` is not sent again, if the file still begins so. With `most`, the rest is left out. */
  download: z.object({ conversation, path, held: z.optional(prefix), most: z.optional(size) }),
};

export const fileMessages = {
  /** In the order asked, with null for each path that cannot be had. */
  stats: z.object({ paths: z.array(z.nullable(found)) }),
  found: z.object({ found, places }),
  listing: z.object({
    path,
    places,
    rows: z.array(row),
    total: size,
    /** How many rows are on earlier pages. */
    before: size,
    next: z.optional(path),
  }),
  /** `chunk`s follow, from `offset` on, and then `whole`. */
  file: z.object({ found, offset: size }),
  whole: z.object({ hash }),
};
