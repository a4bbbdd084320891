// A conversation's changes in total, for `belay diff` and the count of lines. In a worktree they are all that has
// changed there. Elsewhere they are only what its own calls did, since others share the folder.
import { existsSync } from 'node:fs';
import { writeFile } from 'node:fs/promises';
import type { Turn } from '@belay/agent';
import { Refusal } from '@belay/wire';
import { redactStream } from '@belay/workspace';
import { asFile, type Change, isSame, type Version } from './files/change.ts';
import { type FileName, formatName } from './files/file-name.ts';
import { listOncePrivate } from './record/once-private.ts';
import type { Recorder } from './record/recorder.ts';
import { listChanges } from './record/step.ts';
import { isRecorded, splitHidden } from './restore/preview.ts';
import { combineChanges } from './restore/revert.ts';
import { dropForbidden } from './snapshot/compare.ts';
import type { LineCount } from './store/snapshot-repo.ts';
import type { Scope, WorkspaceContext } from './store/workspace-queue.ts';
import { standsAlone } from './store/worktree-table.ts';
import { worktreeRefusals } from './worktree/refusals.ts';
import { scopeOf } from './worktree/scope.ts';
import { readTaskChanges, type TaskChanges } from './worktree/task-changes.ts';

export interface DiffSummary {
  /** The changed files that the patch leaves out, because they are ignored, secret or too large. */
  readonly hidden: string[];
  /** True if the earliest changes are missing, because their checkpoints have expired. */
  readonly isPartial: boolean;
}

export interface ChangeSource {
  readonly scope: Scope;
  readonly isPartial: boolean;
  /** Whether others work in the same folder. */
  readonly isShared: boolean;
  /** Those of the `applied` files that have been changed back are listed too, with equal `from` and `to`. */
  read(context: WorkspaceContext, applied?: readonly FileName[]): Promise<ReadChanges>;
}

interface ReadChanges extends Pick<TaskChanges, 'changes' | 'hidden'>, Partial<Pick<TaskChanges, 'merged' | 'now'>> {
  /** For each file, the last version that a worktree has had in common with another checkout. */
  readonly shared?: ReadonlyMap<FileName, Version | undefined>;
}

export async function writeChanges(
  recorder: Recorder,
  conversation: string,
  workspace: Scope,
  path: string,
): Promise<DiffSummary> {
  const { scope, isPartial, read } = findSource(recorder, conversation, workspace);
  return recorder.queue.runIn(scope, undefined, async (context) => {
    const { changes, hidden: ignored } = await read(context);
    const { shown, hidden } = await splitHidden(context, selectFiles(changes), ignored);
    const patch = context.repo.patch(shown.filter(isRecorded), ['-M']);
    await writeFile(path, redactStream(patch, context.settings), { mode: 0o600 });
    const omitted = [...hidden, ...shown.filter((change) => !isRecorded(change))];
    return { hidden: omitted.map(({ name }) => formatName(name)), isPartial };
  });
}

/** Returns undefined if the turn cannot have changed the count, or if the workspace cannot be read. */
export async function countChangedLines(recorder: Recorder, turn: Turn): Promise<LineCount | undefined> {
  const isInWorktree = recorder.catalogue.worktrees.findPath(turn.workspace) !== undefined;
  if (!isInWorktree && !recorder.findCheckpoint(turn)) return undefined;
  try {
    const { scope, read } = findSource(recorder, turn.conversation, turn);
    return await recorder.queue.runInBackground(scope, turn.unloaded, async (context) => {
      const { changes } = await read(context);
      return context.repo.countLines(selectFiles(changes).filter((each) => isRecorded(each) && !each.ignored));
    });
  } catch (error) {
    // The turn's own checkpoint has already told the user about a missing git, or a workspace that is too large.
    if (turn.unloaded.aborted || error instanceof Refusal) return undefined;
    throw error;
  }
}

export function findSource({ catalogue }: Recorder, conversation: string, scope: Scope): ChangeSource {
  const worktree = catalogue.worktrees.findContaining(scope.workspace);
  // To any other conversation, a folder that stands alone is an ordinary checkout.
  if (worktree?.start && (!standsAlone(worktree) || worktree.conversation === conversation)) {
    if (!existsSync(worktree.path)) throw worktreeRefusals.gone(worktree.path, worktree.branch);
    const read: ChangeSource['read'] = async (context, applied = []) => {
      const { carried = [] } = worktree;
      const given = [...applied, ...carried.map(({ name }) => name)].map((name) => ({
        name,
        version: undefined,
        replaced: undefined,
      }));
      const task = await readTaskChanges(context, { ...worktree, applied: [...worktree.applied, ...given] });
      const hidden = [...task.hidden, ...listOncePrivate(catalogue, conversation, worktree.subfolder)];
      const shared = new Map([...worktree.applied, ...carried].map(({ name, version }) => [name, version]));
      return { ...task, hidden, shared };
    };
    return { scope: scopeOf(worktree, scope), isPartial: false, isShared: false, read };
  }
  const read: ChangeSource['read'] = async (context, applied = []) => {
    const checkpoints = catalogue.list(conversation);
    const made = checkpoints.flatMap((each) => listChanges(catalogue.listSteps(each).map(({ step }) => step)));
    const combined = await combineChanges(context, made);
    const unchanged = new Set(applied);
    for (const { name } of combined) unchanged.delete(name);
    const changedBack = new Map(made.filter(({ name }) => unchanged.has(name)).map((each) => [each.name, each]));
    const same = [...changedBack.values()].map((change) => ({ ...change, from: change.to }));
    const changes = await dropForbidden(context, [...combined, ...same]);
    return { changes, hidden: listOncePrivate(catalogue, conversation) };
  };
  const isPartial = catalogue.list(conversation).some(({ expired }) => expired === 'all');
  return { scope, isPartial, isShared: true, read };
}

const selectFiles = (changes: readonly Change[]): Change[] =>
  changes.filter(({ from, to }) => !isSame(asFile(from), asFile(to)));
