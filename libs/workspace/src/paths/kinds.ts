// The kinds of path in a workspace (W1): recorded in checkpoints, made again by a tool, or protected.
import { existsSync, lstatSync } from 'node:fs';
import { basename, join, relative, sep } from 'node:path';
import {
  ancestorsOf,
  findCheckoutRoot,
  ignoredRoot,
  isInGitFolder,
  isTracked,
  pathsThatGitRuns,
} from './repository.ts';
import { contains, realPath, type WorkspaceRoots } from './roots.ts';
import { type WalkEntry, walk } from './walk.ts';

export const MAX_FILE_MIB = 16;
const MAX_FOLDER_MIB = 32;
const MAX_FOLDER_ENTRIES = 1000;
const MIB = 2 ** 20;

/** These run code by themselves, or change what an agent or its guard does. */
const PROTECTED = [
  ...['.git', '.husky', '.githooks', '.lefthook', '.lefthook-local', '.pre-commit-config.yaml', '.overcommit.yml'],
  ...['.envrc', '.direnv', '.mise', '.vscode', '.idea', '.zed', '.devcontainer', '.exrc', '.nvim.lua'],
  ...['.belay', '.mcp.json', '.claude', '.codex', '.cursor', '.gemini', '.opencode', 'opencode.json', 'opencode.jsonc'],
];
/** So do these, which go by many names. */
const PROTECTED_SETTINGS =
  /^\.?(lefthook(-local)?|mise(\.\w+)*)\.(ya?ml|toml|jsonc?)$|^\.?(simple-git-hooks|lintstagedrc|lint-staged\.config)(\.\w+)?$|\.code-workspace$/;
/** Folders that only a tool makes. */
export const TOOL_FOLDERS: readonly string[] = [
  ...['node_modules', '.next', '.nuxt', '.svelte-kit', '.turbo', '.nx', '.parcel-cache'],
  ...['.venv', '__pycache__', '.tox', '.gradle'],
];
/** People give these names to source folders too, so they count only where git ignores them. */
const OUTPUT_FOLDERS = ['dist', 'target'];
/** A folder with one of these is a cache, a Python environment or a conda one. */
const MARKERS = ['CACHEDIR.TAG', 'pyvenv.cfg', 'conda-meta'];

/** `name` is the file or folder that makes it so. A `large` one is protected because no checkpoint holds it. */
export interface UnrecordedPath {
  readonly kind: 'protected' | 'rebuildable' | 'large';
  readonly name: string;
}

export type PathKind = { readonly kind: 'recorded' } | UnrecordedPath;

/** As a disk that ignores case compares names. HFS+ also passes over characters that have no width. */
export const folded = (name: string): string =>
  name
    .normalize('NFKC')
    .replace(/\p{DI}/gu, '')
    .toLowerCase();

/** The kind of a file that is about to be written. `root` is the real path of its workspace, if it is in one. */
export function classifyPath(path: string, root: string | undefined, place: WorkspaceRoots): PathKind {
  const real = realPath(path);
  const name = protectedName(path, real, root, place);
  if (name) return { kind: 'protected', name };
  if (!root) return { kind: 'recorded' };

  const ignored = ignoredRoot(real, root, place);
  const isMadeByTool = (folder: string): boolean =>
    isRebuildable(Buffer.from(folder), ignored !== undefined && contains(ignored, folder)) && !isTracked(folder, place);
  const folders = ancestorsOf(real).filter((each) => each !== real && each.length > root.length);
  const rebuildable = folders.findLast(isMadeByTool);
  if (rebuildable) return { kind: 'rebuildable', name: relative(root, rebuildable) };
  const isLarge = ignored && ignored !== real && existsSync(ignored) && !listIfSmall(Buffer.from(ignored));
  return isLarge ? { kind: 'large', name: relative(root, ignored) } : { kind: 'recorded' };
}

/** Whether a folder that git does not track is one that a tool makes again. */
export function isRebuildable(folder: Buffer, isIgnored: boolean): boolean {
  const name = folded(basename(folder.toString()));
  if (TOOL_FOLDERS.includes(name) || (isIgnored && OUTPUT_FOLDERS.includes(name))) return true;
  return MARKERS.some((marker) => existsSync(Buffer.concat([folder, Buffer.from(sep + marker)])));
}

/** What is in an ignored folder, if that is little enough to record. Repositories and rebuildable folders are `left`. */
export function listIfSmall(folder: Buffer): { entries: WalkEntry[]; left: string[]; bytes: number } | undefined {
  const entries: WalkEntry[] = [];
  const left: string[] = [];
  const pathOf = (name: string): Buffer => Buffer.concat([folder, Buffer.from(sep + name, 'latin1')]);
  const found = walk(folder, (name, entry) => {
    const isLeft = entry.name === '.git' || (entry.isDirectory() && isRebuildable(pathOf(name), true));
    if (isLeft) left.push(name);
    return isLeft;
  });
  for (const entry of found) if (entries.push(entry) > MAX_FOLDER_ENTRIES) return undefined;
  const bytes = entries.reduce((sum, { path, isFolder }) => sum + (isFolder ? 0 : sizeOf(path)), 0);
  return bytes > MAX_FOLDER_MIB * MIB ? undefined : { entries, left, bytes };
}

function sizeOf(path: Buffer): number {
  try {
    return lstatSync(path).size;
  } catch {
    return 0;
  }
}

function protectedName(
  path: string,
  real: string,
  root: string | undefined,
  place: WorkspaceRoots,
): string | undefined {
  // The path as written counts too, since `.git` may be a link to a folder with another name.
  const written = [root, place.workspace, place.folder, ...place.added].find((each) => each && contains(each, path));
  const names = [relative(root ?? sep, real), relative(written ?? sep, path)].flatMap((each) => each.split(sep));
  const named = names.map(folded).find((name) => PROTECTED.includes(name) || PROTECTED_SETTINGS.test(name));
  if (named) return named;
  // HEAD is the one file that it takes to turn a folder into a repository.
  if (folded(basename(real)) === 'head' || isInGitFolder(real)) return "a git repository's own files";
  if (!root) return undefined;

  // One that holds the whole workspace, as `core.hooksPath = .` does, is no reason to ask about all of it.
  const leadsHere = (other: string): boolean => {
    const target = folded(realPath(other));
    return contains(target, folded(real)) && !contains(target, folded(root));
  };
  const linked = PROTECTED.find((name) => leadsHere(join(root, name)));
  if (linked) return linked;
  const tops = new Set([findCheckoutRoot(real), findCheckoutRoot(root)]);
  const run = [...tops].flatMap((top) => (top ? pathsThatGitRuns(top, place) : [])).some(leadsHere);
  return run ? "git's hooks or settings" : undefined;
}
