// Limits on a workspace that moves, and on what is said about it.

export const MAX_UNCOMMITTED_FILES = 100_000;
export const MAX_UNCOMMITTED_GIB = 2;
export const MAX_TRACKED_FILES = 500_000;
export const MAX_COMMITS = 512;
export const MAX_SHALLOW_COMMITS = 2000;
export const MAX_REMOTES = 20;
export const MAX_NAMED = 20;
export const MAX_CONTENTS_MIB = 64;
/** What a landing leaves free on the disk. */
export const SPARE_MIB = 64;
