// Takes a snapshot of the workspace.

import { codeOf } from '@belay/home';
import type { Version } from './change.ts';
import { FileIndex, NO_UPDATE, type Recorded, type Update } from './file-index.ts';
import { listFolders } from './folders.ts';
import { Git, together } from './git.ts';
import { type Head, headOf } from './head.ts';
import { chooseIgnored } from './ignored.ts';
import { MAX_LISTING_SECONDS, MAX_RECORDING_SECONDS } from './limits.ts';
import { list } from './listing.ts';
import { isUnder, type Name, pathOf } from './names.ts';
import { unrecordedVersion } from './present.ts';
import { refusals } from './refusals.ts';
import type { Site } from './sites.ts';
import { stamp, statsOf } from './stamps.ts';

/** Stored as JSON. The top-level `tree` has the files that git tracks or would track. */
export interface Snapshot extends Recorded {
  /** The files and folders that git ignores (`roots`), and the ones among them that were recorded. */
  readonly ignored?: Recorded & { readonly roots: readonly Name[] };
  /** Each folder with its permissions. If this is missing, the folders are taken from the tree. */
  readonly folders?: readonly (readonly [Name, number])[];
  /** Paths that existed but were not recorded. Their absence from the tree is not a reason to delete them. */
  readonly leftOut: readonly Name[];
  /** The files in `leftOut` that are too large or unreadable. */
  readonly unrecorded?: readonly (readonly [Name, Version])[];
  /** Every `.git` entry. */
  readonly repositories?: readonly Name[];
  readonly head?: Head;
}

export interface Taken {
  readonly snapshot: Snapshot;
  /** The files in `leftOut` that the user should be warned about, because they are too large or unreadable. */
  readonly missed: readonly Name[];
  /** The total size of the files that were read. */
  readonly bytes: number;
  /** Returns true only if a new snapshot would be identical. This is much faster than taking one. */
  isCurrent(site: Site): Promise<boolean>;
}

export function takeSnapshot(site: Site): Promise<Taken> {
  return within(MAX_RECORDING_SECONDS, site.signal, (signal) => record(site, signal)).catch((error: unknown) => {
    // A corrupt index may be the cause.
    if (codeOf(error) === 'git-failed') site.shadow.dropIndexes();
    throw error;
  });
}

/**
 * Returns the snapshot in the form that a checkpoint stores. An ignored file is stored only by a step that changes it.
 */
export function withoutIgnored({ ignored, ...snapshot }: Snapshot): Snapshot {
  const roots = new Set(ignored?.roots);
  const folders = snapshot.folders?.filter(([name]) => !isUnder(roots, name));
  return { ...snapshot, folders, leftOut: [...roots, ...snapshot.leftOut.filter((name) => !isUnder(roots, name))] };
}

async function record(site: Site, signal: AbortSignal): Promise<Taken> {
  const { workspace, shadow, bounds } = site;
  const began = Date.now();
  const index = new FileIndex(site, 'files', signal);
  const theirs = Git.theirs(workspace, site.settings);
  const [listing, head] = await together([
    within(MAX_LISTING_SECONDS, signal, (soon) =>
      list({ workspace, bounds, git: theirs.with({ signal: soon }), empty: shadow.root, known: index.untouched }),
    ),
    headOf(site),
    index.untouched,
  ]);
  const recording = recordIgnored(site, listing.ignored, signal);
  const walking = recording.then(({ leftOut }) => listFolders(site, new Set(leftOut), signal));
  const [files, ignored, { folders, unreadable, repositories }] = await together([
    index.update(listing.files),
    recording,
    walking,
  ]);
  const leftOut = [
    files.forbidden,
    files.missed,
    ignored.forbidden,
    ignored.missed,
    ignored.leftOut,
    unreadable,
  ].flat();
  const unrecorded = [...files.missed, ...ignored.missed].flatMap((name) => {
    const stats = statsOf(pathOf(workspace, name));
    return stats?.isFile() ? [[name, unrecordedVersion(stats)] as const] : [];
  });
  const snapshot: Snapshot = {
    ...files.recorded,
    ignored: { ...ignored.recorded, roots: listing.ignored },
    folders,
    leftOut,
    unrecorded,
    repositories,
    head,
  };
  // Adding, removing or renaming a file updates its folder's times, and a commit or a switch updates the git folder's.
  const names = ['.', ...[...folders, ...unrecorded].map(([name]) => name), ...repositories];
  const hasSameNames = stamp([...names.map((name) => pathOf(workspace, name)), ...(head ? [head.folder] : [])], began);
  const isCurrent = async (now: Site): Promise<boolean> =>
    now.bounds.digest === bounds.digest &&
    hasSameNames() &&
    (await together([files.isCurrent(), ignored.isCurrent()])).every(Boolean);
  return { snapshot, missed: files.missed, bytes: files.bytes + ignored.bytes, isCurrent };
}

/** If ignored files cannot be recorded, as when a log shrinks while git reads it, they are left out of the snapshot. */
async function recordIgnored(
  site: Site,
  roots: readonly Name[],
  signal: AbortSignal,
): Promise<Update & { readonly leftOut: readonly Name[] }> {
  try {
    const index = new FileIndex(site, 'ignored', signal);
    const [untouched, { files, leftOut }] = await together([index.untouched, chooseIgnored(site, roots, signal)]);
    return { ...(await index.update(files.filter((name) => !untouched.delete(name)))), leftOut };
  } catch {
    signal.throwIfAborted();
    site.shadow.dropIndexes('ignored');
    return { ...NO_UPDATE, leftOut: roots };
  }
}

async function within<Result>(
  seconds: number,
  signal: AbortSignal | undefined,
  work: (signal: AbortSignal) => Promise<Result>,
): Promise<Result> {
  const late = new AbortController();
  const timer = setTimeout(() => late.abort(refusals.tooSlow(seconds)), seconds * 1000);
  try {
    return await work(signal ? AbortSignal.any([signal, late.signal]) : late.signal);
  } finally {
    clearTimeout(timer);
  }
}
