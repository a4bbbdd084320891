// Makes a worktree or a new folder from a pack, and records the state from which its changes are measured.
import { createHash } from 'node:crypto';
import { mkdirSync } from 'node:fs';
import { dirname, join } from 'node:path';
import { causeOf } from '@belay/home';
import { type Homes, realPath } from '@belay/workspace';
import { encodeName } from '../files/file-name.ts';
import { Git } from '../git/git.ts';
import { unsafeFile } from '../incoming/check-tree.ts';
import type { Recorder } from '../record/recorder.ts';
import { copyApplied } from '../remote-apply/applied-store.ts';
import type { Scope } from '../store/workspace-queue.ts';
import type { Worktree } from '../store/worktree-table.ts';
import { findRepository } from '../worktree/choose-place.ts';
import { isFile, SETUP_SCRIPT } from '../worktree/copy-settings.ts';
import { TOO_LARGE_WARNING } from '../worktree/create.ts';
import { worktreeRefusals } from '../worktree/refusals.ts';
import { scopeOf } from '../worktree/scope.ts';
import { fillFromClone } from './fill-from-clone.ts';
import {
  checkOutStaged,
  createRefs,
  createRepository,
  restoreMarks,
  setUpstream,
  writeUnstaged,
} from './fill-landing.ts';
import { checkPlace, chooseBranch, findFreePath } from './plan-landing.ts';
import { admitPack, receivePack } from './receive.ts';
import { recordLanding } from './record-landing.ts';
import { transferRefusals } from './refusals.ts';
import { readTraits } from './repository.ts';
import type { LandingPlan, PackContents, PackManifest } from './schemas.ts';
import { ScratchRepo } from './scratch-repo.ts';

export interface LandRequest extends Omit<Scope, 'workspace' | 'inner'> {
  /** The move's id. */
  readonly move: string;
  readonly conversation: string;
  /** As this machine made it. */
  readonly plan: LandingPlan;
  readonly manifest: PackManifest;
  /** The pack, which the caller deletes. */
  readonly file: string;
  /** The pack that went ahead, if the manifest has `aheadBytes`. */
  readonly aheadFile?: string;
  readonly signal?: AbortSignal;
}

const sha256 = (text: string): string => createHash('sha256').update(text).digest('hex');

/** Until its move is committed, a landing belongs to no conversation. */
export const toPendingKey = (move: string): string => `move:${move}`;

export const digestManifest = ({ contents, workspace: { repository, subfolder } }: PackManifest): string =>
  sha256(JSON.stringify([contents, repository?.head, repository?.branch, subfolder]));

/** It is on the same disk as the objects, so that the pack is not copied again. Git's own clean-up knows the prefix. */
export const scratchPathOf = ({ repository, path }: Worktree): string =>
  join(repository, 'objects', `tmp_belay-${sha256(path).slice(0, 16)}`);

/** Creates the empty folder and its row, from which a landing that is cut short can be discarded. */
export async function reserveLanding(recorder: Recorder, request: LandRequest, homes: Homes): Promise<Worktree> {
  const { worktrees } = recorder.catalogue;
  const { move, plan, manifest } = request;
  const { repository: described, subfolder, firstFolder } = manifest.workspace;
  const settings = request.settings();
  const shared = plan.clone && (await findRepository(plan.clone, settings));
  if (plan.clone && !shared) throw worktreeRefusals.mainGone(plan.clone);
  if (plan.clone && !described?.head) throw transferRefusals.damaged('it has no commit');
  const branch = plan.clone ? await chooseBranch(Git.withUserConfig(plan.clone, settings), described?.branch) : '';
  const path = findFreePath(plan.path, (each) => worktrees.getState(each) !== undefined);
  checkPlace(path, manifest.bytes + (manifest.aheadBytes ?? 0), { homes });
  try {
    mkdirSync(dirname(path), { recursive: true });
    mkdirSync(path);
  } catch (error) {
    throw transferRefusals.notWritable(path, causeOf(error));
  }
  const worktree: Worktree = {
    ...{ conversation: toPendingKey(move), path, subfolder, branch, main: plan.clone ?? path },
    ...{ repository: shared ?? (described ? join(path, '.git') : ''), commit: described?.head ?? '' },
    ...{ applied: [], state: 'making', warnings: [], arrival: { move, digest: digestManifest(manifest), firstFolder } },
  };
  worktrees.add(worktree);
  return worktree;
}

export async function fillLanding(
  recorder: Recorder,
  reserved: Worktree,
  request: LandRequest,
  homes: Homes,
): Promise<Worktree> {
  const { path, repository, subfolder } = reserved;
  const { plan, manifest, file, signal } = request;
  const described = manifest.workspace.repository;
  const settings = request.settings();
  const own = Git.withUserConfig(plan.clone ?? path, settings).with({ signal });
  if (described && !plan.clone) await createRepository(own, path, described);
  const traits = described && (await readTraits(own, repository));
  const root = repository ? scratchPathOf(reserved) : `${file}.objects`;
  const borrows = repository || undefined;
  const scratch = new ScratchRepo({ root, workTree: path, settings, format: traits?.format, borrows, signal });
  try {
    scratch.setShallow(traits?.shallow ?? []);
    const { contents, bytes } = await receivePack(scratch, request, traits?.isPartial ?? false);
    checkPlace(path, 2 * bytes, { homes });
    const branch = described ? await addCheckout(own, scratch, reserved, request, contents) : '';
    const git = (await Git.withUserConfig(path, settings).withoutFilters()).with({
      signal,
      config: ['core.sparseCheckout=false', 'index.sparse=false'],
    });
    if (described) await checkOutStaged(git, contents);
    await writeUnstaged(scratch, path, contents);
    if (described) await restoreMarks(git, path, contents);
    makeSubfolder(path, subfolder);
    const scope = scopeOf(reserved, { ...request, workspace: path });
    const filter = plan.clone && (await recorder.queue.createFilter(scopeOf(reserved, scope, plan.clone)));
    const warnings = filter ? await fillFromClone(reserved, filter, settings) : [];
    const recorded = await recordLanding(recorder, { ...reserved, branch }, scope, scratch, contents);
    if (!recorded.start) warnings.push(TOO_LARGE_WARNING);
    if ([subfolder, ''].some((folder) => isFile(join(path, folder, SETUP_SCRIPT))))
      warnings.push(`${SETUP_SCRIPT} came from another machine, so it has not been run.`);
    // A worktree that is `new` would run its setup script.
    return await addApplied(recorder, { ...recorded, warnings, state: 'ready' }, scope, request.conversation, homes);
  } finally {
    scratch.remove();
  }
}

/** Returns the name of the new branch. */
async function addCheckout(
  git: Git,
  scratch: ScratchRepo,
  { path, repository, commit, ...reserved }: Worktree,
  { plan, manifest }: LandRequest,
  contents: PackContents,
): Promise<string> {
  const described = manifest.workspace.repository;
  admitPack(scratch, repository, described?.isPartial === true && (!plan.clone || plan.isPartial));
  const branch = reserved.branch || (await chooseBranch(git, described?.branch));
  if (plan.clone) await git.run(['worktree', 'add', '--no-checkout', '--no-track', '-b', branch, path, commit]);
  else await createRefs(git, branch, described?.head, contents);
  // Under another name, `git push` would refuse the upstream, or push to a branch that the user did not mean.
  if (branch === described?.branch) await setUpstream(git, branch, contents);
  return branch;
}

/** Git keeps no empty folder. */
function makeSubfolder(path: string, subfolder: string): void {
  const workspace = join(path, subfolder);
  if (realPath(workspace) !== workspace) throw unsafeFile(encodeName(subfolder), 'would be reached through a link');
  mkdirSync(workspace, { recursive: true });
}

/** A conversation that comes back may have been applied to this clone from where it was. */
async function addApplied(
  { queue }: Recorder,
  worktree: Worktree,
  scope: Scope,
  conversation: string,
  { belayHome }: Homes,
): Promise<Worktree> {
  const given = await queue.runIn(scope, undefined, ({ repo, settings }) =>
    copyApplied(belayHome, worktree.main, conversation, repo, settings),
  );
  return { ...worktree, applied: [...worktree.applied, ...given] };
}
