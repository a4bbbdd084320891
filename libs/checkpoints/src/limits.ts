// How much of a workspace is recorded, kept and shown.

export const MIB: number = 2 ** 20;
export const DAY_MS: number = 24 * 60 * 60_000;

export const MAX_FILES = 100_000;
/** Of the files that are new or changed since the workspace was last recorded. */
export const MAX_NEW_MIB = 1024;
/** Of all the ignored files in one workspace. Those past either limit are left out. */
export const MAX_IGNORED_FILES = 5_000;
export const MAX_IGNORED_MIB = 128;
export const MAX_LISTING_SECONDS = 5;
export const MAX_RECORDING_SECONDS = 60;
/** A workspace that was past a limit is not looked at again for this long, so that turns do not wait for it. */
export const REST_MS: number = 5 * 60_000;
export const MAX_SHOWN_CHARACTERS: number = 256 * 1024;

export interface Retention {
  /** Of all workspaces together. Past it, the oldest checkpoints expire. */
  readonly bytes: number;
  /** Of the ignored files that one workspace's checkpoints hold, and for how long they do. */
  readonly ignoredBytes: number;
  readonly ignoredMs: number;
}

export const RETENTION: Retention = { bytes: 4096 * MIB, ignoredBytes: 256 * MIB, ignoredMs: 7 * DAY_MS };
