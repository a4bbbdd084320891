// Detects changes to files and folders from their timestamps, without reading them.

import type { PathLike, Stats } from 'node:fs';
import { tryLstat } from '@belay/workspace';

/** A second change within one tick of the file system's clock does not change a file's timestamps. */
export const TICK_MS = 11;
/** The tick of a file system or runtime that reports whole seconds. */
const COARSE_TICK_MS = 2000;

/** Returns a check that is true only while none of the paths has changed since the time `since`. */
export function createUnchangedCheck(
  paths: readonly PathLike[],
  since: number = Number.POSITIVE_INFINITY,
): () => boolean {
  const all = paths.map(tryLstat);
  const isSettled = (stats: Stats | undefined): boolean =>
    !stats || stats.ctimeMs < since - (stats.ctimeMs % 1000 === 0 ? COARSE_TICK_MS : TICK_MS);
  if (!all.every(isSettled)) return () => false;
  return compareWith(
    paths,
    all.map((stats) => stats?.ino),
    all.map((stats) => stats?.ctimeMs),
  );
}

type Numbers = readonly (number | undefined)[];

/** The check is kept for a whole turn, so it holds two numbers for each path and not its `Stats`. */
function compareWith(paths: readonly PathLike[], inodes: Numbers, times: Numbers): () => boolean {
  return () =>
    paths.every((path, at) => {
      const stats = tryLstat(path);
      return stats?.ino === inodes[at] && stats?.ctimeMs === times[at];
    });
}
