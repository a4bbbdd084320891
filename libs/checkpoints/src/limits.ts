// Limits on how much of a workspace is recorded, kept and shown.

export const MIB: number = 2 ** 20;
export const DAY_MS: number = 24 * 60 * 60_000;

export const MAX_FILES = 300_000;
/** The limit on the files in one apply from another machine. */
export const MAX_OFFERED_FILES = 100_000;
/** The limit on files that are new or changed since the workspace was last recorded. */
export const MAX_NEW_MIB = 1024;
/** What each of those files adds to that limit, so that it stops large data and not a large tree of source files. */
export const EXTRA_KIB_EACH = 10;
/** The limits on all the ignored files in one workspace. Files beyond either limit are left out. */
export const MAX_IGNORED_FILES = 5_000;
export const MAX_IGNORED_MIB = 128;
export const MAX_LISTING_SECONDS = 20;
export const MAX_RECORDING_SECONDS = 180;
/** After a workspace exceeds a limit, no snapshot is tried for this long, so that turns are not delayed by it. */
export const RETRY_AFTER_MS: number = 5 * 60_000;
export const MAX_SHOWN_CHARACTERS: number = 256 * 1024;

export interface Retention {
  /** The total for all workspaces. Above it, the oldest checkpoints expire. */
  readonly bytes: number;
  /** How many bytes of ignored files one workspace's checkpoints keep, and for how long. */
  readonly ignoredBytes: number;
  readonly ignoredMs: number;
}

export const RETENTION: Retention = { bytes: 4096 * MIB, ignoredBytes: 256 * MIB, ignoredMs: 7 * DAY_MS };
