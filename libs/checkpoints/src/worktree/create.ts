// Creates a git worktree on a new branch, and records its first state, from which its changes are measured.
import { existsSync, mkdirSync, rmSync } from 'node:fs';
import { join, relative } from 'node:path';
import type { Environment } from '@belay/home';
import { messageOf, Refusal } from '@belay/wire';
import { type Homes, realPath } from '@belay/workspace';
import { Git } from '../git/git.ts';
import type { Recorder } from '../record/recorder.ts';
import type { Expiry } from '../store/expiry.ts';
import type { Scope } from '../store/workspace-queue.ts';
import type { Worktree } from '../store/worktree-table.ts';
import { checkOut } from './check-out.ts';
import { chooseParent, findCheckout, reservePlace } from './choose-place.ts';
import { copySettings } from './copy-settings.ts';
import { copyParentWork, findRunningCommand, inheritStart, type RunningCommand } from './fork.ts';
import { copyIncluded } from './include-file.ts';
import { recordWorktree } from './record-worktree.ts';
import { worktreeRefusals } from './refusals.ts';
import { scopeOf } from './scope.ts';

export const TOO_LARGE_WARNING =
  'It is too large to record, so /apply will not work: commit its changes and merge them with git.';

export interface WorktreeRequest extends Scope {
  /** The conversation that will work in the worktree. `workspace` is the folder that it is made from. */
  readonly conversation: string;
  readonly branch?: string;
  readonly fork?: ForkSource;
}

/** A fork's worktree also gets the uncommitted work of its parent's workspace. */
interface ForkSource {
  readonly conversation: string;
  /**
   * Called once the parent can change no more files, at which point the fork should take its history. Returns whether
   * to leave out the changes of a command that is still running.
   */
  capture(): boolean;
}

interface Source {
  /** The checkout that is copied, and the one that the changes will be applied to. They differ for a fork of a task. */
  readonly top: string;
  readonly main: string;
  readonly subfolder: string;
  readonly running?: RunningCommand;
}

export class WorktreeCreator {
  readonly #expiry: Expiry;
  readonly #recorder: Recorder;
  readonly #homes: Homes;
  /** Git fails on reading a worktree that another git is still adding, so they are added one at a time. */
  #adding: Promise<unknown> = Promise.resolve();

  constructor(recorder: Recorder, expiry: Expiry, homes: Homes) {
    this.#expiry = expiry;
    this.#recorder = recorder;
    this.#homes = homes;
  }

  async create(request: WorktreeRequest): Promise<Worktree> {
    const { catalogue, queue } = this.#recorder;
    const { workspace, fork } = request;
    const parent = catalogue.worktrees.findContaining(workspace);
    // Check first, because the queue would create a snapshot repository for a workspace that is then refused.
    const { top } = await findCheckout(workspace, request.settings(), this.#homes);
    const origin = parent?.path === top ? parent : undefined;
    const subfolder = relative(top, workspace);
    const main = origin?.main ?? top;
    if (!fork) return this.#make(request, { top: main, main, subfolder });
    // The parent's next write or command waits for this queue.
    const worktree = await queue.runIn(request, undefined, ({ repo }) => {
      const before = fork.capture() ? findRunningCommand(catalogue, fork.conversation) : undefined;
      return this.#make(request, { top, main, subfolder, running: before && { repo, before } });
    });
    return origin ? inheritStart(this.#recorder, worktree, origin, request) : worktree;
  }

  /** Deletes a worktree that no conversation has used, with its branch. */
  async discard({ path, branch, main, commit }: Worktree, settings: Environment): Promise<void> {
    rmSync(path, { recursive: true, force: true });
    if (existsSync(main)) {
      const git = Git.withUserConfig(main, settings);
      const wasAdded = (await git.tryRun(['worktree', 'remove', '--force', '--force', path])) !== undefined;
      // If adding the worktree failed, a branch of that name at another commit is someone else's.
      if (wasAdded || (await git.tryRun(['rev-parse', '--verify', `refs/heads/${branch}`])) === commit)
        await git.tryRun(['branch', '-D', '--', branch]);
    }
    this.#recorder.catalogue.worktrees.delete(path);
    await this.#expiry.release(path, settings);
  }

  async #make(request: WorktreeRequest, source: Source): Promise<Worktree> {
    const added = this.#adding.then(() => this.#add(request, source));
    this.#adding = added.catch(() => {});
    const worktree = await added;
    try {
      const filled = await this.#fill(worktree, source, request);
      this.#recorder.catalogue.worktrees.update(worktree.path, filled);
      return filled;
    } catch (error) {
      await this.discard(worktree, request.settings());
      throw error instanceof Refusal ? error : worktreeRefusals.notMade(worktree.path, messageOf(error));
    }
  }

  async #add(request: WorktreeRequest, { top, main, subfolder }: Source): Promise<Worktree> {
    const { worktrees } = this.#recorder.catalogue;
    const settings = request.settings();
    const { commit, repository } = await findCheckout(top, settings, this.#homes);
    const git = Git.withUserConfig(top, settings);
    const { path, branch } = await reservePlace({
      git,
      main,
      parent: chooseParent(main, settings, this.#homes),
      branch: request.branch,
      kind: request.fork ? 'fork' : 'task',
      isRecorded: (each) => worktrees.getState(each) !== undefined,
    });
    const about = { conversation: request.conversation, path, subfolder, branch, main, repository, commit };
    const worktree: Worktree = { ...about, applied: [], state: 'making', warnings: [] };
    try {
      worktrees.add(worktree);
      await git.run(['worktree', 'add', '--no-checkout', '--no-track', '-b', branch, path, commit]);
      return worktree;
    } catch (error) {
      await this.discard(worktree, settings);
      throw error;
    }
  }

  async #fill(worktree: Worktree, { top: from, running }: Source, request: WorktreeRequest): Promise<Worktree> {
    const { catalogue, queue, clock } = this.#recorder;
    const { path: to, subfolder } = worktree;
    const warnings: string[] = [];
    const filter = await queue.createFilter({ workspace: from, inner: join(from, subfolder), folder: request.folder });
    const repositories = await checkOut({
      from,
      to,
      settings: request.settings(),
      followsSource: request.fork !== undefined,
      selectForbidden: (names) => filter.selectForbidden(names),
      warn: (sentence) => warnings.push(sentence),
    });
    const folders = [...new Set(['', subfolder])];
    const [top] = repositories;
    if (top) warnings.push(...(await copyIncluded(top, folders)));
    await copySettings({ from, to }, folders, filter.policyFiles);
    mkdirSync(join(to, subfolder), { recursive: true });
    if (realPath(join(to, subfolder)) !== join(to, subfolder))
      throw new Error(`${subfolder} is a link in the last commit`);
    catalogue.markRepoUsed(to, clock.now());
    const start = await recordWorktree(queue, scopeOf(worktree, request));
    if (!start) warnings.push(TOO_LARGE_WARNING);
    const filled: Worktree = { ...worktree, start, warnings, state: 'new' };
    return request.fork ? copyParentWork(queue, filled, repositories, request, running) : filled;
  }
}
