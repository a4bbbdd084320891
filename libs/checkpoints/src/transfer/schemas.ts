// What two engines tell each other about a workspace that moves. Each is checked where it arrives (M3).
import * as z from 'zod/mini';
import { MAX_COMMITS, MAX_NAMED, MAX_REMOTES, MAX_SHALLOW_COMMITS } from './limits.ts';

const hash = z.string().check(z.regex(/^([0-9a-f]{40}|[0-9a-f]{64})$/));
const text = z.string().check(z.maxLength(4096));
const count = z.int().check(z.minimum(0));
const list = <Item extends z.ZodMiniType>(item: Item, limit: number): z.ZodMiniArray<Item> =>
  z.array(item).check(z.maxLength(limit));

const repositorySchema = z.object({
  format: z.enum(['sha1', 'sha256']),
  /** Without credentials. */
  remotes: list(z.object({ name: text, url: text }), MAX_REMOTES),
  /** Undefined before the first commit. */
  head: z.optional(hash),
  /** Undefined when HEAD is detached. */
  branch: z.optional(text),
  /** HEAD and some of its ancestors, newest first, and then the commits that have no parent. */
  commits: list(hash, MAX_COMMITS),
  /** The commits whose parents a shallow clone lacks. */
  shallow: list(hash, MAX_SHALLOW_COMMITS),
  isPartial: z.boolean(),
  autocrlf: z.enum(['true', 'input', 'false']),
});

export const workspaceDescriptionSchema = z.object({
  /** The name of the project's top folder, and its path if that is under the home folder. */
  name: text,
  homePath: z.optional(text),
  /** If the work has no commit, or had none when it first moved, a hash of the path of the folder it began in. */
  firstFolder: z.optional(hash),
  /** The workspace, relative to the top folder. */
  subfolder: text,
  repository: z.optional(repositorySchema),
  /** `history` is an upper bound, and `files` is the size of a checkout. */
  bytes: z.object({ history: count, files: count, uncommitted: count }),
  uncommittedFiles: count,
  unpushedCommits: count,
  /** The uncommitted and unpushed files that run by themselves or configure an agent. The mover asks before they go (M3). */
  protectedFiles: list(text, MAX_NAMED + 1),
  /** A sentence for each kind of thing that does not move. */
  staysBehind: list(text, 20),
});

export const landingPlanSchema = z.object({
  /** The top folder that will be made. It gets a number if it has been taken by then. */
  path: text,
  /** The checkout of which it will be a worktree. Undefined for a folder that stands alone. */
  clone: z.optional(text),
  branch: z.optional(text),
  /** The commits that the clone has, with their history as far as `shallow`. */
  has: list(hash, 2 * MAX_COMMITS),
  shallow: list(hash, MAX_SHALLOW_COMMITS),
  /** A partial clone has commits without having their files. It may lack even those of the newest in `has`. */
  isPartial: z.boolean(),
  lacksFiles: z.boolean(),
  /** Whether the source's git changes line endings and the clone's does not, so that text has to go with LF. */
  needsLf: z.boolean(),
  /** What the user should know about the choice. */
  notes: list(text, 20),
});

export const packManifestSchema = z.object({
  /** The size of the file. */
  bytes: count,
  /** The size of the pack of commits that went ahead, if this one builds on it. */
  aheadBytes: z.optional(count),
  /** The workspace as it was packed, which may be later than it was planned. */
  workspace: workspaceDescriptionSchema,
  /** The blob in the file that has its `PackContents`. */
  contents: hash,
});

/** A pack of `head` and its history. It stays valid whatever happens to the branch or the files. */
export const packedCommitsSchema = z.object({ bytes: count, head: hash, shallow: list(hash, MAX_SHALLOW_COMMITS) });

/** Some files' versions, including that of not being there. */
const versionsSchema = z.object({ tree: hash, missing: z.array(text) });

/** Names are `FileName`s. */
export const packContentsSchema = z.object({
  /** The trees of the index, and of the files on disk. Where the second differs, it has a file's bytes as they are. */
  staged: hash,
  files: hash,
  /** The conversation's changes are measured from `files`, with the versions in `start`. */
  start: versionsSchema,
  applied: versionsSchema,
  /** The files that `git add -N`, `--skip-worktree` and `--assume-unchanged` have marked. */
  intended: z.array(text),
  skipped: z.array(text),
  assumed: z.array(text),
  /** The files in both trees that are not on disk, as outside a sparse checkout. */
  absent: z.array(text),
  /** The uncommitted files that only their owner may read. */
  ownerOnly: z.array(text),
  /** The tags and remote branches that a new repository gets. */
  refs: z.array(z.tuple([text, hash])),
  upstream: z.optional(z.object({ remote: text, branch: text })),
});

export type RepositoryDescription = z.infer<typeof repositorySchema>;
export type WorkspaceDescription = z.infer<typeof workspaceDescriptionSchema>;
export type LandingPlan = z.infer<typeof landingPlanSchema>;
export type PackManifest = z.infer<typeof packManifestSchema>;
export type PackedCommits = z.infer<typeof packedCommitsSchema>;
export type PackedVersions = z.infer<typeof versionsSchema>;
export type PackContents = z.infer<typeof packContentsSchema>;
