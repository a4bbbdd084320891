// Schemas for reading files on the engine's machine. A path is absolute, or relative to `~` or to the workspace.
import * as z from 'zod/mini';
import { idSchema as conversation, hashSchema as hash, count as size } from './fields.ts';

export const MAX_PATH_LENGTH = 4096;
export const MAX_STAT_PATHS = 200;
export const LISTING_ROWS = 2_000;

const path = z.string().check(z.maxLength(MAX_PATH_LENGTH));

/** A file or folder. `path` has its symbolic links resolved. */
const found = z.object({ path, kind: z.enum(['file', 'folder']), size, modified: z.number(), executable: z.boolean() });
export type Found = z.infer<typeof found>;

/** An `other` row cannot be opened: it is a device, a pipe, a socket, or a link that is broken or leads outside. */
const row = z.object({
  name: z.string(),
  kind: z.enum(['file', 'folder', 'other']),
  size: z.optional(size),
  modified: z.optional(z.number()),
});
export type FolderRow = z.infer<typeof row>;

/** The root folders for browsing: the workspace, the conversation's attachments, and any added folders. */
const places = z.array(path);

/** The size and hash of the first bytes of a file, which may be all of it. */
const prefix = z.object({ size, hash });
export type Prefix = z.infer<typeof prefix>;

export const fileRequests = {
  stat: z.object({ conversation, paths: z.array(path).check(z.maxLength(MAX_STAT_PATHS)) }),
  /** Like `stat` for one path, but fails with the reason instead of returning null. */
  find: z.object({ conversation, path }),
  /** `after` is the previous page's `next`. Only names that contain `match`, ignoring case, are listed. */
  folder: z.object({ conversation, path, after: z.optional(path), match: z.optional(path) }),
  /** Resumes after the `held` bytes if the file still starts with them. `most` limits the size that is sent. */
  download: z.object({ conversation, path, held: z.optional(prefix), most: z.optional(size) }),
};

export const fileMessages = {
  /** In the order requested, with null for each path that is missing or not accessible. */
  stats: z.object({ paths: z.array(z.nullable(found)) }),
  found: z.object({ found, places }),
  listing: z.object({
    path,
    places,
    rows: z.array(row),
    total: size,
    /** The number of rows on earlier pages. */
    before: size,
    next: z.optional(path),
  }),
  /** Starts a download. `chunk` messages follow from `offset` on, and then `whole` with the hash of the file. */
  file: z.object({ found, offset: size }),
  whole: z.object({ hash }),
};
