// Chooses where a workspace will land, and what it has to bring. Nothing is written.
import { accessSync, constants, existsSync, statfsSync, statSync } from 'node:fs';
import { basename, isAbsolute, join } from 'node:path';
import { causeOf, expandHome } from '@belay/home';
import { contains, isProtectedName, listAncestors, realPath, tryLstat } from '@belay/workspace';
import type { Git } from '../git/git.ts';
import { MIB } from '../limits.ts';
import { chooseParent, findClash, isValidBranch, toFolderSuffix } from '../worktree/choose-place.ts';
import { type Clone, examineClone, findClones, findProject, LANDING_FOLDER, type Target } from './find-clone.ts';
import { MAX_COMMITS, MAX_SHALLOW_COMMITS, SPARE_MIB } from './limits.ts';
import { transferRefusals } from './refusals.ts';
import type { LandingPlan, WorkspaceDescription } from './schemas.ts';
import { fromLines } from './scratch-repo.ts';

const MAX_TIPS = MAX_COMMITS / 2;
const DETACHED_BRANCH = 'belay/moved';

export interface PlanOptions extends Target {
  readonly workspace: WorkspaceDescription;
  /** The folder that the user named. */
  readonly folder?: string;
  /** The workspaces of this machine's conversations, most recent first. */
  readonly known: readonly string[];
  isRecorded(path: string): boolean;
}

export async function planLanding(options: PlanOptions): Promise<LandingPlan> {
  const { workspace, folder, known, homes } = options;
  if (folder !== undefined) return planInNamed(folder, options);
  const notes: string[] = [];
  for await (const clone of findClones(workspace, known, options)) {
    if (canTake(clone, workspace)) return planWorktree(clone, options);
    notes[0] ??= `The clone ${clone.top} is not used, because it is older than all of this shallow history.`;
  }
  return { ...planFolder(join(realPath(homes.userHome), LANDING_FOLDER, toFolderName(workspace)), options), notes };
}

/** The name comes from another machine, and must not make a hidden folder, such as `.ssh`. */
const toFolderName = ({ name }: WorkspaceDescription): string =>
  toFolderSuffix(name).replace(/^[.-]+/, '') || 'workspace';

/** Taking a shallow history that it has no part of would make the clone itself shallow. */
const canTake = ({ has }: Clone, { repository }: WorkspaceDescription): boolean =>
  repository?.shallow.every((commit) => has.includes(commit)) ?? false;

async function planInNamed(folder: string, options: PlanOptions): Promise<LandingPlan> {
  const { workspace, homes } = options;
  const expanded = expandHome(folder, homes.userHome);
  if (!isAbsolute(expanded)) throw transferRefusals.relativeFolder(folder);
  const path = realPath(expanded);
  if (!existsSync(path)) return planFolder(path, options);
  if (!statSync(path).isDirectory()) throw transferRefusals.notAFolder(path);
  const [top, inside] = [findProject(path, options), join(path, toFolderName(workspace))];
  const clone = await examineClone(top ?? inside, workspace, options);
  if (clone && !canTake(clone, workspace)) throw transferRefusals.cloneIsBehind(clone.top);
  if (clone) return planWorktree(clone, options);
  if (top) throw transferRefusals.otherRepository(top, workspace.name);
  return planFolder(inside, options);
}

function planFolder(wanted: string, options: PlanOptions): LandingPlan {
  const { bytes, repository } = options.workspace;
  const path = findFreePath(wanted, options.isRecorded);
  // The pack and the repository that is made from it are on disk together, and so are the files and their snapshot.
  checkPlace(path, 2 * (bytes.history + bytes.files) + 4 * bytes.uncommitted, options);
  const branch = repository && (repository.branch ?? DETACHED_BRANCH);
  return { path, branch, has: [], shallow: [], isPartial: false, lacksFiles: false, needsLf: false, notes: [] };
}

async function planWorktree(clone: Clone, options: PlanOptions): Promise<LandingPlan> {
  const { workspace, settings, homes } = options;
  const { top, git, isPartial } = clone;
  const { bytes, repository } = workspace;
  const branch = await chooseBranch(git, repository?.branch);
  const registered = await git.run(['worktree', 'list', '--porcelain']);
  const path = findFreePath(
    join(chooseParent(top, settings, homes), `${basename(top)}-${toFolderSuffix(branch.replace(/^belay\//, ''))}`),
    (each) => options.isRecorded(each) || registered.includes(`worktree ${each}\n`),
  );
  checkPlace(path, 2 * bytes.files + 4 * bytes.uncommitted, options);
  const newest = ['for-each-ref', `--count=${MAX_TIPS}`, '--sort=-committerdate', '--format=%(objectname)'];
  const tips = fromLines(await git.run([...newest, 'refs/heads', 'refs/remotes']));
  const [nearest] = clone.has;
  const isRenamed = repository?.branch !== undefined && repository.branch !== branch;
  return {
    path,
    clone: top,
    branch,
    has: isPartial ? clone.has.slice(0, 1) : [...new Set([...clone.has, ...tips])],
    shallow: clone.shallow.slice(0, MAX_SHALLOW_COMMITS),
    isPartial,
    lacksFiles: isPartial && nearest !== undefined && (await lacksFiles(git, nearest)),
    needsLf: repository?.autocrlf !== 'false' && clone.autocrlf === 'false',
    notes: isRenamed ? [`${top} has a branch ${repository.branch} already, so this one is named ${branch}.`] : [],
  };
}

async function lacksFiles(git: Git, commit: string): Promise<boolean> {
  const missing = await git.tryRun(['rev-list', '--objects', '--no-walk', '--quiet', '--missing=print', commit, '--']);
  return missing !== '';
}

/** Keeps the branch's name if it is free. */
export async function chooseBranch(git: Git, wanted: string | undefined): Promise<string> {
  const branches = fromLines(await git.run(['for-each-ref', '--format=%(refname:lstrip=2)', 'refs/heads']));
  const name = wanted !== undefined && (await isValidBranch(git, wanted)) ? wanted : DETACHED_BRANCH;
  if (!findClash(name, branches)) return name;
  const stem = (branches.includes('belay') ? 'belay-' : 'belay/') + toFolderSuffix(name.replace(/^belay[/-]/, ''));
  for (let number = 1; ; number++) {
    const branch = number === 1 ? stem : `${stem}-${number}`;
    if (!findClash(branch, branches)) return branch;
  }
}

export function findFreePath(wanted: string, isTaken: (path: string) => boolean): string {
  for (let number = 1; ; number++) {
    const path = number === 1 ? wanted : `${wanted}-${number}`;
    if (!tryLstat(path) && !isTaken(path)) return path;
  }
}

export function checkPlace(path: string, bytes: number, { homes }: Pick<Target, 'homes'>): void {
  const existing = listAncestors(path).find((each) => existsSync(each)) ?? '/';
  const isReserved = path.split('/').includes('.git') || isProtectedName(basename(path));
  if (isReserved || contains(realPath(homes.belayHome), path)) throw transferRefusals.reservedFolder(path);
  try {
    accessSync(`${existing}/`, constants.W_OK);
  } catch (error) {
    throw transferRefusals.notWritable(path, causeOf(error));
  }
  const { bavail, bsize } = statfsSync(existing);
  const needed = bytes + SPARE_MIB * MIB;
  if (needed > bavail * bsize) throw transferRefusals.noRoom(path, needed, bavail * bsize);
}
