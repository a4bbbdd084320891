// Checks that a workspace can have a worktree, and chooses the worktree's branch and folder.
import { mkdirSync } from 'node:fs';
import { basename, dirname, isAbsolute, join } from 'node:path';
import { causeOf, codeOf, type Environment, expandHome } from '@belay/home';
import { contains, findCheckoutRoot, type Homes, realPath } from '@belay/workspace';
import { Git } from '../git/git.ts';
import { worktreeRefusals } from './refusals.ts';

const MAX_BRANCH_BYTES = 200;
const MAX_SUFFIX_LENGTH = 60;

export interface Checkout {
  readonly top: string;
  readonly commit: string;
  /** The git folder that all the repository's worktrees share. */
  readonly repository: string;
}

export async function findCheckout(workspace: string, settings: Environment, homes: Homes): Promise<Checkout> {
  if (!findCheckoutRoot(workspace)) throw worktreeRefusals.noRepository(workspace);
  const git = Git.withUserConfig(workspace, settings);
  const top = realPath(await git.run(['rev-parse', '--show-toplevel']));
  if ([homes.userHome, homes.belayHome].some((home) => contains(top, realPath(home))))
    throw worktreeRefusals.homeRepository(top);
  if (top !== workspace && (await git.tryRun(['check-ignore', '.'])))
    throw worktreeRefusals.ignoredWorkspace(workspace, top);
  const commit = await git.tryRun(['rev-parse', '--verify', 'HEAD^{commit}']);
  if (!commit) throw worktreeRefusals.noCommit(top);
  const repository = await findRepository(top, settings);
  if (!repository) throw worktreeRefusals.noRepository(workspace);
  return { top, commit, repository };
}

/** Returns the shared git folder of the checkout whose top folder this is. */
export async function findRepository(top: string, settings: Environment): Promise<string | undefined> {
  if (findCheckoutRoot(top) !== top) return undefined;
  const named = await Git.withUserConfig(top, settings).tryRun(['rev-parse', '--git-common-dir']);
  return named && realPath(isAbsolute(named) ? named : join(top, named));
}

interface PlaceOptions {
  readonly git: Git;
  /** The main checkout, after which the folder is named. */
  readonly main: string;
  readonly parent: string;
  readonly branch: string | undefined;
  /** Names the branch, with a number, if the user has not. */
  readonly kind: 'task' | 'fork';
  isRecorded(path: string): boolean;
}

/** Creates the folder, but not the branch. */
export async function reservePlace(options: PlaceOptions): Promise<{ readonly path: string; readonly branch: string }> {
  const { git, main, parent, branch: named, kind, isRecorded } = options;
  const refs = (await git.run(['for-each-ref', '--format=%(refname)', 'refs/heads', 'refs/remotes'])).split('\n');
  const branches = refs.flatMap((ref) => /^refs\/heads\/(.*)/.exec(ref)?.[1] ?? []);
  if (named !== undefined) await checkBranch(git, named, branches);
  // Git still lists a worktree whose folder has been deleted.
  const registered = await git.run(['worktree', 'list', '--porcelain']);
  const prefix = branches.includes('belay') ? 'belay-' : 'belay/';
  for (let number = 1; ; number++) {
    const branch = named ?? `${prefix}${kind}-${number}`;
    // A numbered branch that is only on a remote is another task's, so this one could not be pushed.
    if (!named && (findClash(branch, branches) || refs.some((ref) => ref.endsWith(`/${branch}`)))) continue;
    const suffix = named ? toFolderSuffix(named) + (number > 1 ? `-${number}` : '') : `${kind}-${number}`;
    const path = join(parent, `${basename(main)}-${suffix}`);
    if (!registered.includes(`worktree ${path}\n`) && !isRecorded(path) && tryCreate(path)) return { path, branch };
  }
}

/** By default a worktree is beside its repository, or beside the outermost one, so that no `git status` lists it. */
export function chooseParent(main: string, { BELAY_WORKTREES: setting }: Environment, homes: Homes): string {
  if (setting) {
    const path = expandHome(setting, homes.userHome);
    if (!isAbsolute(path) || [main, homes.belayHome].some((folder) => contains(realPath(folder), realPath(path))))
      throw worktreeRefusals.badParent(setting);
    return realPath(path);
  }
  const outer = findCheckoutRoot(dirname(main));
  return outer && !contains(outer, realPath(homes.userHome)) ? chooseParent(outer, {}, homes) : dirname(main);
}

async function checkBranch(git: Git, name: string, branches: readonly string[]): Promise<void> {
  if (Buffer.byteLength(name) > MAX_BRANCH_BYTES) throw worktreeRefusals.longBranch(MAX_BRANCH_BYTES);
  if (!(await isValidBranch(git, name))) throw worktreeRefusals.badBranch(name);
  const clash = findClash(name, branches);
  if (clash) throw worktreeRefusals.takenBranch(name, clash);
}

export async function isValidBranch(git: Git, name: string): Promise<boolean> {
  const isReserved = /^(-|HEAD$|@$|refs\/)|\p{C}/u.test(name);
  return !isReserved && (await git.tryRun(['check-ref-format', `refs/heads/${name}`])) !== undefined;
}

/** Branches are files, so `a` excludes `a/b`, and on some disks `A`. */
export function findClash(name: string, branches: readonly string[]): string | undefined {
  const asFolder = (branch: string): string => `${branch.toLowerCase()}/`;
  return branches.find(
    (each) => asFolder(each).startsWith(asFolder(name)) || asFolder(name).startsWith(asFolder(each)),
  );
}

export const toFolderSuffix = (branch: string): string =>
  [...branch.replace(/[^\p{L}\p{N}._]+/gu, '-')].slice(0, MAX_SUFFIX_LENGTH).join('');

function tryCreate(path: string): boolean {
  try {
    return mkdirSync(path, { recursive: true }) !== undefined;
  } catch (error) {
    if (codeOf(error) === 'EEXIST') return false;
    throw worktreeRefusals.noFolder(path, causeOf(error));
  }
}
