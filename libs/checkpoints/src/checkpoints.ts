// The library's entry point: everything that an engine does with checkpoints.
import { join } from 'node:path';
import type { FileWrite, KeptWrite, Turn, TurnOutcome, UnrecordedWork } from '@belay/agent';
import type { Environment } from '@belay/home';
import { codeOf, makeFolder } from '@belay/home';
import { type Clock, messageOf } from '@belay/wire';
import { contains } from '@belay/workspace';
import { countChangedLines, type DiffSummary, writeChanges } from './conversation-changes.ts';
import { RETENTION, type Retention } from './limits.ts';
import { Recorder } from './record/recorder.ts';
import { createOffer, type Offer } from './remote-apply/offer.ts';
import { runDiff } from './restore/diff.ts';
import { runRestore } from './restore/restore.ts';
import { runRevert } from './review/revert-task.ts';
import { Reviews } from './review/reviews.ts';
import { Catalogue, toMainKey } from './store/catalogue.ts';
import { Expiry } from './store/expiry.ts';
import { type Scope, WorkspaceQueue, type WorkspaceQueueOptions } from './store/workspace-queue.ts';
import { standsAlone } from './store/worktree-table.ts';
import { Transfers } from './transfer/transfers.ts';
import { Worktrees } from './worktree/worktrees.ts';

interface CheckpointsOptions extends WorkspaceQueueOptions {
  readonly clock: Clock;
  readonly retention?: Retention;
  /** Receives errors from freeing disk space, which is retried later. */
  log?(error: unknown): void;
}

interface CheckpointSummary {
  readonly number: number;
  /** The start of the message whose turn followed the checkpoint. */
  readonly gist: string;
  readonly at: number;
}

export class Checkpoints {
  readonly worktrees: Worktrees;
  readonly reviews: Reviews;
  readonly transfers: Transfers;
  readonly #options: CheckpointsOptions;
  readonly #recorder: Recorder;
  readonly #expiry: Expiry;

  constructor(options: CheckpointsOptions) {
    const root = makeFolder(join(options.home.root, 'checkpoints'));
    this.#options = options;
    const [catalogue, queue] = [new Catalogue(join(root, 'catalogue.db')), new WorkspaceQueue(options, root)];
    this.#expiry = new Expiry(catalogue, queue, options.clock, options.retention ?? RETENTION);
    this.#recorder = new Recorder(catalogue, queue, options.clock, this.#expiry);
    this.reviews = new Reviews(this.#recorder);
    const homes = { userHome: options.userHome, belayHome: options.home.root };
    this.worktrees = new Worktrees(this.#recorder, this.#expiry, homes);
    this.transfers = new Transfers(this.#recorder, this.worktrees, homes);
  }

  /** Runs the tasks `undo`, `restore`, `rewind`, `revert`, `diff` and `apply`. */
  async run(turn: Turn): Promise<TurnOutcome> {
    try {
      const name = turn.task?.name;
      this.#recorder.retryNow(turn.workspace);
      if (name === 'diff') await runDiff(this.#recorder, turn);
      else if (name === 'revert') await runRevert(this.#recorder, this.reviews, turn);
      else if (name === 'apply') await this.worktrees.apply(turn);
      else if (!(await this.worktrees.undoIfApplied(turn))) await runRestore(this.#recorder, turn);
      return { status: 'done' };
    } catch (error) {
      return turn.signal.aborted ? { status: 'done' } : { status: 'failed', sentence: messageOf(error) };
    }
  }

  prepareChange(turn: Turn, signal: AbortSignal): Promise<void> {
    return this.#recorder.prepareChange(turn, signal);
  }

  beforeChange(turn: Turn, findUnrecorded?: () => UnrecordedWork | undefined): Promise<void> {
    return this.#recorder.beforeChange(turn, findUnrecorded);
  }

  async afterChange(turn: Turn): Promise<void> {
    await this.#recorder.afterChange(turn);
    await this.#freeSpace(turn, (settings) => this.#expiry.afterGrowth(turn.workspace, settings));
  }

  keep(turn: Turn, write: FileWrite): Promise<KeptWrite> {
    return this.#recorder.keep(turn, write);
  }

  noteJob(turn: Turn): Promise<void> {
    return this.#recorder.noteJob(turn);
  }

  noteJobsEnded(conversation: string): void {
    this.#recorder.noteJobsEnded(conversation);
  }

  async afterTurn(turn: Turn): Promise<void> {
    await this.#recorder.afterTurn(turn);
    await this.#freeSpace(turn, async (settings) => {
      await this.#expiry.afterGrowth(turn.workspace, settings);
      await this.#expiry.expireByAge(settings);
    });
  }

  /** Call this after `afterTurn`, without waiting for it. It gives way to any other work on the workspace. */
  async reportLines(turn: Turn): Promise<void> {
    const lines = await countChangedLines(this.#recorder, turn);
    if (lines) turn.report({ type: 'lines', ...lines });
  }

  /** Writes a conversation's changes to the file at `path`, as a patch. */
  writeDiff(conversation: string, scope: Scope, path: string): Promise<DiffSummary> {
    return writeChanges(this.#recorder, conversation, scope, path);
  }

  /** Offers a conversation's changes to a checkout on another machine. */
  offerChanges(conversation: string, scope: Scope): Promise<Offer> {
    return createOffer(this.#recorder, conversation, scope);
  }

  /** Undefined if the workspace could not be recorded. Call this after `beforeChange` or `afterChange`. */
  listUnrecorded(turn: Turn): readonly string[] | undefined {
    return this.#recorder.listUnrecorded(turn);
  }

  /** Lists the checkpoints that can be restored, newest first. */
  list(conversation: string): CheckpointSummary[] {
    const checkpoints = this.#recorder.catalogue.list(conversation).filter(({ expired }) => expired !== 'all');
    return checkpoints.map(({ number, gist, began }) => ({ number, gist, at: began })).reverse();
  }

  /** Deletes a conversation's checkpoints, and the recorded files that no other conversation needs. */
  async forget(conversation: string, workspace: string, settings: Environment): Promise<void> {
    const { catalogue } = this.#recorder;
    const main = catalogue.latest(toMainKey(conversation))?.workspace;
    for (const key of [conversation, toMainKey(conversation)]) catalogue.forget(key);
    const own = catalogue.worktrees.findMadeFor(conversation);
    if (own && standsAlone(own) && contains(own.path, workspace)) await this.worktrees.forget(own, settings);
    for (const each of main ? [workspace, main] : [workspace]) await this.#expiry.release(each, settings);
  }

  close(): void {
    this.#recorder.catalogue.close();
  }

  /** Skipped when the turn is being stopped, so that stopping stays quick. */
  async #freeSpace(turn: Turn, work: (settings: Environment) => Promise<void>): Promise<void> {
    if (turn.signal.aborted) return;
    await work(turn.settings()).catch((error: unknown) => {
      // The user has already been told that git is missing.
      if (codeOf(error) !== 'no-git') this.#options.log?.(error);
    });
  }
}
