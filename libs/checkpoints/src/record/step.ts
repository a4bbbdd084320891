// A step records what one call changed, and is stored as JSON. /undo reverts a turn's steps and nothing else (W2).
import { lstatSync } from 'node:fs';
import { relative } from 'node:path';
import type { FileWrite } from '@belay/agent';
import { contains, ignoredRoot } from '@belay/workspace';
import { type Change, FILE, folderVersion } from '../files/change.ts';
import { createStatReader, encodeName, type FileName, listParents, statName } from '../files/file-name.ts';
import { fileVersion } from '../files/read-current.ts';
import { listDatabaseFiles, mainDatabaseFile } from '../files/sqlite-files.ts';
import { type Head, readHead } from '../git/head.ts';
import { compareSnapshots } from '../snapshot/compare.ts';
import { type Snapshot, withoutIgnored } from '../snapshot/snapshot.ts';
import type { Checkpoint } from '../store/checkpoint.ts';
import type { WorkspaceContext } from '../store/workspace-queue.ts';

export interface Step {
  readonly changes: readonly Change[];
  /** Unrecorded paths that the call deleted. */
  readonly lost?: readonly FileName[];
  /** Files that the call moved here from an unrecorded path, so these are the only copies. */
  readonly movedIn?: readonly FileName[];
  /** Unrecorded folders that changed. A file that the call appeared to create may have been moved from one. */
  readonly touched?: readonly FileName[];
  readonly headBefore?: Head;
  readonly headAfter?: Head;
  /** True if the step was not recorded right after the call, so it may include the user's changes too. */
  readonly late?: boolean;
  /** In an outside agent's turn: the changes that are not the agent's, and the files whose changes may not all be. */
  readonly unreported?: readonly FileName[];
  readonly unsure?: readonly FileName[];
  /** Files that changed since the previous turn, before belay heard that an outside agent had gone on by itself. */
  readonly unattributed?: readonly FileName[];
  /** Present if the step is a revert from a review, or the undoing of one. `turn` is the turn that was under review. */
  readonly revert?: { readonly turn?: number };
  /**
   * Present if the turn left a job running. No step records a job's changes, so the checkpoint is kept for /restore,
   * with the changes that would create each ignored file again. Once the jobs have ended, those are only the files that
   * changed while they ran.
   */
  readonly job?: { readonly ignored: readonly Change[]; readonly hasEnded?: boolean };
}

/** A step whose changes have not been computed yet. Only turns in the first format have a `closed` snapshot. */
export interface PendingStep {
  readonly opened: Snapshot;
  readonly closed?: Snapshot | null;
}

/** A turn that is to be reverted. */
export interface PastTurn {
  readonly checkpoint: Checkpoint;
  readonly steps: readonly Step[];
}

export const isPending = (step: Step | PendingStep): step is PendingStep => 'opened' in step;

export const listChanges = (steps: readonly (Step | PendingStep)[]): Change[] =>
  steps.flatMap((step) => (isPending(step) ? [] : step.changes));

export const listKeptForJobs = (steps: readonly (Step | PendingStep)[]): Change[] =>
  steps.flatMap((step) => (isPending(step) ? [] : (step.job?.ignored ?? [])));

export const isEmpty = ({ changes, lost = [] }: Step): boolean => changes.length + lost.length === 0;

export async function buildJobStep(context: WorkspaceContext, now: Snapshot): Promise<Step> {
  const all = await compareSnapshots(context, withoutIgnored(now), now);
  const ignored = all.filter(({ from, to, ignored }) => ignored && !from && to);
  return { changes: [], job: { ignored }, headBefore: now.head, headAfter: now.head };
}

/** Drops the kept files that have not changed since the checkpoint, so that the user's later edits to them are left. */
export function endJobStep(step: Step, { workspace, began }: Checkpoint): Step {
  const kept = step.job?.ignored ?? [];
  const stat = createStatReader(workspace);
  const isNew = (name: FileName): boolean => (stat(name)?.ctimeMs ?? 0) >= began;
  const changed = kept.filter(({ name }) => !stat(name) || listDatabaseFiles(name).some(isNew));
  const databases = new Set(changed.map(({ name }) => mainDatabaseFile(name)));
  return {
    ...step,
    job: { ignored: kept.filter(({ name }) => databases.has(mainDatabaseFile(name))), hasEnded: true },
  };
}

/** Builds the step for a write that a file tool is about to make. */
export async function buildWriteStep(context: WorkspaceContext, write: FileWrite): Promise<Step> {
  const { path, before, after, permissions } = write;
  const { workspace, repo, filter } = context;
  const name = encodeName(relative(workspace, path));
  const isInside = contains(workspace, path) && !filter.isOutside(name) && !/(^|\/)\.git(\/|$)/i.test(name);
  const ignored = !isInside || ignoredRoot(path, workspace, filter.roots) !== undefined;
  const made = listParents(name).filter((folder) => !statName(workspace, folder));
  const folders = made.map((folder) => ({ name: folder, from: undefined, to: folderVersion(), ignored }));
  const from = before && fileVersion(repo.put(before), lstatSync(path).mode);
  const created = permissions === undefined ? { mode: FILE } : fileVersion('', permissions);
  const to = after && { ...created, ...from, hash: repo.put(after) };
  const head = await readHead(context);
  return { changes: [...folders, { name, from, to, ignored }], headBefore: head, headAfter: head };
}
