// Tells from their times alone that some files and folders have not changed.
import { lstatSync, type PathLike, type Stats } from 'node:fs';

/** A second change within one tick of the disk's clock leaves a file's times as they were. */
export const TICK_MS = 11;
/** For a disk, or a runtime, that gives whole seconds. */
const COARSE_TICK_MS = 2000;

/** The check is true only while none of them has changed since `since`. */
export function stamp(paths: readonly PathLike[], since: number = Number.POSITIVE_INFINITY): () => boolean {
  const all = paths.map(statsOf);
  const isSettled = (stats: Stats | undefined): boolean =>
    !stats || stats.ctimeMs < since - (stats.ctimeMs % 1000 === 0 ? COARSE_TICK_MS : TICK_MS);
  if (!all.every(isSettled)) return () => false;
  const stamps = all.map(stampOf);
  return () => paths.every((path, at) => stamps[at] === stampOf(statsOf(path)));
}

const stampOf = (stats: Stats | undefined): string => `${stats?.ino} ${stats?.ctimeMs}`;

export function statsOf(path: PathLike): Stats | undefined {
  try {
    return lstatSync(path);
  } catch {
    return undefined;
  }
}
