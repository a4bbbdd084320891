// Looks for a clone of a repository that is about to arrive, in the few places where one is likely to be.
import { existsSync, readdirSync } from 'node:fs';
import { basename, join } from 'node:path';
import type { Environment } from '@belay/home';
import { contains, findCheckoutRoot, type Homes, realPath } from '@belay/workspace';
import { Git } from '../git/git.ts';
import { findRepository } from '../worktree/choose-place.ts';
import { identifyRemote, keepSafeRemotes, readRemotes } from './remotes.ts';
import { readTraits, selectKnown, type Traits } from './repository.ts';
import type { WorkspaceDescription } from './schemas.ts';

/** Where a new folder goes, in the home folder, unless the user names one. */
export const LANDING_FOLDER = 'belay-work';
const CODE_FOLDERS = ['code', 'Code', 'src', 'dev', 'Developer', 'projects', 'Projects', 'repos', 'git', 'work'];
/** macOS asks the user before a program looks into these. */
const PRIVATE_FOLDERS = /^(Desktop|Documents|Downloads)$/;
const MAX_DEPTH = 3;
const MAX_VISITED = 2000;
const MAX_EXAMINED = 40;

export interface Clone extends Traits {
  readonly top: string;
  readonly repository: string;
  readonly git: Git;
  /** Those of the described commits that it has, newest first. */
  readonly has: readonly string[];
  /** Projects that began from one template share commits, so this is false if only those suggest a clone. */
  readonly isCertain: boolean;
}

export interface Target {
  readonly settings: Environment;
  readonly homes: Homes;
  /** Returns the main checkout if belay made this folder as a worktree. */
  findMain(top: string): string | undefined;
}

/** Returns the top folder of the project that `folder` is in. */
export function findProject(folder: string, { homes, findMain }: Target): string | undefined {
  const top = findCheckoutRoot(realPath(folder));
  if (!top || [homes.userHome, homes.belayHome].some((home) => contains(top, realPath(home)))) return undefined;
  return findMain(top) ?? top;
}

/** Returns undefined unless the checkout has a remote or a commit in common with the workspace. */
export async function examineClone(
  top: string,
  { repository: wanted, name }: WorkspaceDescription,
  { settings }: Target,
): Promise<Clone | undefined> {
  const repository = wanted?.head && (await findRepository(top, settings));
  if (!repository) return undefined;
  const git = Git.withUserConfig(top, settings);
  const remotes = keepSafeRemotes(await readRemotes(git)).map(({ url }) => identifyRemote(url));
  const sharesRemote = wanted.remotes.some(({ url }) => remotes.includes(identifyRemote(url)));
  const has = await selectKnown(git, wanted.commits).catch(() => []);
  if (!sharesRemote && has.length === 0) return undefined;
  const traits = await readTraits(git, repository);
  const isCertain = sharesRemote || basename(top) === name || remotes.length === 0 || wanted.remotes.length === 0;
  return traits.format === wanted.format ? { ...traits, top, repository, git, has, isCertain } : undefined;
}

/** `known` has the workspaces of this machine's conversations. */
export async function* findClones(
  workspace: WorkspaceDescription,
  known: readonly string[],
  target: Target,
): AsyncGenerator<Clone> {
  const { name, homePath, repository } = workspace;
  if (!repository?.head) return;
  const home = target.homes.userHome;
  const samePath = homePath ? [join(home, homePath)] : [];
  const folders = [...samePath, ...known, ...listCheckouts(home)].filter((folder) => existsSync(folder));
  const tops = [...new Set(folders.flatMap((folder) => findProject(folder, target) ?? []))];
  const names = [name, ...repository.remotes.map(({ url }) => basename(identifyRemote(url)))];
  const isNamed = (top: string): number => Number(names.includes(basename(top)));
  for (const top of tops.sort((one, other) => isNamed(other) - isNamed(one)).slice(0, MAX_EXAMINED)) {
    const clone = await examineClone(top, workspace, target);
    if (clone?.isCertain) yield clone;
  }
}

function listCheckouts(home: string): string[] {
  const inHome = listFolders(home).filter((folder) => [...CODE_FOLDERS, LANDING_FOLDER].includes(basename(folder)));
  const found = listFolders(home).filter((folder) => !PRIVATE_FOLDERS.test(basename(folder)) && isCheckout(folder));
  let [level, visited] = [inHome, 0];
  for (let depth = 0; depth < MAX_DEPTH; depth++) {
    const folders = level.flatMap((each) => (isCheckout(each) ? [] : listFolders(each)));
    level = folders.slice(0, MAX_VISITED - visited);
    visited += level.length;
    found.push(...level.filter(isCheckout));
  }
  return found;
}

const isCheckout = (folder: string): boolean => existsSync(join(folder, '.git'));

function listFolders(parent: string): string[] {
  try {
    const entries = readdirSync(parent, { withFileTypes: true });
    return entries.flatMap((each) => (each.isFile() || each.name.startsWith('.') ? [] : join(parent, each.name)));
  } catch {
    return [];
  }
}
