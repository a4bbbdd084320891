// How much of a workspace is recorded, and shown.

export const MAX_FILES = 100_000;
export const MAX_FILE_MIB = 16;
/** Of the files that are new or changed since the workspace was last recorded. */
export const MAX_NEW_MIB = 1024;
export const MAX_LISTING_SECONDS = 5;
export const MAX_RECORDING_SECONDS = 60;
/** A workspace that was past a limit is not looked at again for this long, so that turns do not wait for it. */
export const REST_MS = 5 * 60_000;
export const MAX_SHOWN_CHARACTERS = 256 * 1024;
export const MIB = 2 ** 20;
