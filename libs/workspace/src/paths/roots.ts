// Where a workspace ends (S6), judged by real path.
import { readlinkSync, realpathSync } from 'node:fs';
import { basename, dirname, isAbsolute, join, relative, sep } from 'node:path';

/** Absolute paths, which need be neither real nor there. */
export interface WorkspaceRoots {
  readonly workspace: string;
  /** The conversation's own folder. */
  readonly folder: string;
  readonly belayHome: string;
  readonly userHome: string;
  /** Other folders that count as workspace. */
  readonly added: readonly string[];
}

type Homes = Pick<WorkspaceRoots, 'belayHome' | 'userHome'>;

/** The entries of `parent` that have this name or, with no name, that start with a dot. */
export interface LeftOut {
  readonly parent: string;
  readonly name?: string;
}

/** As in Linux. Past this the system refuses the path too, so where it would lead does not matter. */
const MAX_LINKS = 40;

export function isInside(path: string, place: WorkspaceRoots): boolean {
  return findRoot(path, place) !== undefined;
}

/** The real path of the workspace, added folder or conversation's folder that `path` is part of. */
export function findRoot(path: string, place: WorkspaceRoots): string | undefined {
  const real = realPath(path);
  return [place.workspace, place.folder, ...place.added]
    .map(realPath)
    .find((root) => contains(root, real) && !excludedEntries(root, place).some((part) => belongsTo(part, real)));
}

/** What lies under the real path `root` without being part of it. */
export function excludedEntries(root: string, homes: Homes): LeftOut[] {
  const belayHome = realPath(homes.belayHome);
  const parts = [{ parent: dirname(belayHome), name: basename(belayHome) }, { parent: realPath(homes.userHome) }];
  return parts.filter(({ parent }) => contains(root, parent));
}

function belongsTo({ parent, name }: LeftOut, real: string): boolean {
  if (!contains(parent, real)) return false;
  const [entry = ''] = relative(parent, real).split(sep);
  return name === undefined ? entry.startsWith('.') : entry === name;
}

/** Whether `path` is `folder` or lies under it, by spelling alone. */
export function contains(folder: string, path: string): boolean {
  return relative(folder, path).split(sep)[0] !== '..';
}

/** Where `path` leads, or would lead if it were created: through links, dangling ones too. */
export function realPath(path: string): string {
  let links = 0;
  const follow = (current: string): string => {
    try {
      return realpathSync.native(current);
    } catch {
      if (dirname(current) === current) return current;
    }
    const parent = follow(dirname(current));
    const entry = join(parent, basename(current));
    const target = linkTarget(entry);
    if (target === undefined || ++links > MAX_LINKS) return entry;
    // Not `join`, which would cancel a `..` against a name that is itself a link.
    return follow(isAbsolute(target) ? target : `${parent}${sep}${target}`);
  };
  return follow(path);
}

function linkTarget(path: string): string | undefined {
  try {
    return readlinkSync(path);
  } catch {
    return undefined;
  }
}
