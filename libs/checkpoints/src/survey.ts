// Walks a workspace for what git does not keep: its folders, and enough to tell quickly that nothing has changed since.
import { lstatSync, type PathLike, type Stats } from 'node:fs';
import { walk } from '@belay/agent/workspace';
import { paced } from './bounds.ts';
import { type Name, pathOf } from './names.ts';
import type { Site } from './sites.ts';

/** Past this many files and folders, git's threads find changes sooner. */
const MAX_STAMPED = 5000;
/** A second change within one tick of the disk's clock leaves a file's times as they were. */
const TICK_MS = 20;
const COARSE_TICK_MS = 2000;

export interface Survey {
  /** With their permissions. */
  readonly folders: [Name, number][];
  readonly unreadable: Name[];
  /** True only if nothing has changed since `began`. */
  isUnchanged(): boolean;
}

/** `watched` are other paths whose changes count. */
export async function survey(
  { workspace, bounds }: Site,
  leftOut: ReadonlySet<Name>,
  watched: readonly string[],
  began: number,
  signal: AbortSignal,
): Promise<Survey> {
  const folders: [Name, number][] = [];
  const unreadable: Name[] = [];
  const paths: PathLike[] = [workspace, ...watched];
  const skip = (name: Name, entry: { readonly name: string }): boolean => {
    if (entry.name === '.git') paths.push(pathOf(workspace, name));
    return entry.name === '.git' || leftOut.has(name) || bounds.isBeyond(`${name}/`);
  };
  const entries = walk(Buffer.from(workspace), skip, (name) => unreadable.push(name));
  for await (const { name, path, isFolder } of paced(entries, signal)) {
    const stats = isFolder && statsOf(path);
    if (stats) folders.push([name, stats.mode & 0o7777]);
    if (paths.length <= MAX_STAMPED) paths.push(path);
  }
  const all = paths.length <= MAX_STAMPED ? paths.map(statsOf) : [undefined];
  const isSettled = (stats: Stats | undefined): boolean =>
    stats !== undefined && stats.ctimeMs < began - (stats.ctimeMs % 1000 === 0 ? COARSE_TICK_MS : TICK_MS);
  const stamps = all.every(isSettled) ? all.map(stampOf) : undefined;
  const isUnchanged = (): boolean => paths.every((path, at) => stamps?.[at] === stampOf(statsOf(path)));
  return { folders, unreadable, isUnchanged };
}

const stampOf = (stats: Stats | undefined): string => `${stats?.ino} ${stats?.ctimeMs}`;

function statsOf(path: PathLike): Stats | undefined {
  try {
    return lstatSync(path);
  } catch {
    return undefined;
  }
}
