// Decides whether a path is inside a workspace (S6), after resolving symlinks.
import { readlinkSync, realpathSync } from 'node:fs';
import { basename, dirname, isAbsolute, join, relative, sep } from 'node:path';

/** All paths are absolute. They may contain symlinks, and need not exist. */
export interface WorkspaceRoots {
  readonly workspace: string;
  /** The conversation's private folder. */
  readonly folder: string;
  readonly belayHome: string;
  readonly userHome: string;
  /** Other folders that count as part of the workspace. */
  readonly added: readonly string[];
  readonly batch?: GitBatch;
}

/** Several real paths that are judged at one moment, and what git has said so far, so that it is not run for each. */
interface GitBatch {
  readonly paths: readonly string[];
  /** By repository. Undefined if git could not answer for all the paths at once. */
  readonly ignored: Map<string, ReadonlySet<string> | undefined>;
  readonly runByGit: Map<string, string[]>;
}

export type Homes = Pick<WorkspaceRoots, 'belayHome' | 'userHome'>;

/** Matches the entry of `parent` with this name or, without a name, every entry that starts with a dot. */
export interface ExcludedEntry {
  readonly parent: string;
  readonly name?: string;
}

/** Linux's limit on symlinks in a path. Past it the system refuses the path, so its target does not matter. */
const MAX_LINKS = 40;

export function isInside(path: string, roots: WorkspaceRoots): boolean {
  return findRoot(path, roots) !== undefined;
}

/** The real path of the workspace, added folder or conversation folder that `path` belongs to. */
export function findRoot(path: string, roots: WorkspaceRoots): string | undefined {
  const real = realPath(path);
  return [roots.workspace, roots.folder, ...roots.added]
    .map(realPath)
    .find((root) => contains(root, real) && !excludedEntries(root, roots).some((part) => belongsTo(part, real)));
}

/** BELAY_HOME and the user's dotfiles are never part of a workspace, even when they are under its real path `root`. */
export function excludedEntries(root: string, homes: Homes): ExcludedEntry[] {
  const belayHome = realPath(homes.belayHome);
  const parts = [{ parent: dirname(belayHome), name: basename(belayHome) }, { parent: realPath(homes.userHome) }];
  return parts.filter(({ parent }) => contains(root, parent));
}

export function belongsTo({ parent, name }: ExcludedEntry, real: string): boolean {
  if (!contains(parent, real)) return false;
  const [entry = ''] = relative(parent, real).split(sep);
  return name === undefined ? entry.startsWith('.') : entry === name;
}

/** Whether a real folder is too wide to hand to commands: it holds the user's dotfiles, or others' temp files. */
export function isTooWide(folder: string, userHome: string): boolean {
  return [userHome, '/tmp', '/var/tmp'].some((path) => contains(folder, realPath(path)));
}

/** Whether `path` is `folder` or is under it. Symlinks are not resolved. */
export function contains(folder: string, path: string): boolean {
  return relative(folder, path).split(sep)[0] !== '..';
}

/** Resolves symlinks in `path`, including dangling ones. The path need not exist. */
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
    // Not `join`, which would wrongly cancel `..` against a name that is a symlink.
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
