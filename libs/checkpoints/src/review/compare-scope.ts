// Finds the changes that a review compares: a turn's, the conversation's or the branch's. It stores nothing, so it can
// run while a turn does.
import { type ChangeList, messageOf, type ReviewScope } from '@belay/wire';
import { blobHash, type Change, isSame } from '../files/change.ts';
import { type FileName, isUnder } from '../files/file-name.ts';
import { EMPTY_FILE } from '../git/loose-objects.ts';
import { buildCommandStep, buildWholeTurnStep } from '../record/command-step.ts';
import { listOncePrivate } from '../record/once-private.ts';
import type { Recorder } from '../record/recorder.ts';
import { isPending } from '../record/step.ts';
import { refusals } from '../refusals.ts';
import { diffSince } from '../restore/diff.ts';
import { listPrivateNames } from '../restore/preview.ts';
import { combineChanges } from '../restore/revert.ts';
import { dropForbidden } from '../snapshot/compare.ts';
import { type Snapshot, withoutIgnored } from '../snapshot/snapshot.ts';
import type { Catalogue } from '../store/catalogue.ts';
import type { Checkpoint } from '../store/checkpoint.ts';
import { EMPTY_TREE } from '../store/snapshot-repo.ts';
import type { WorkspaceContext } from '../store/workspace-queue.ts';
import { compareWithBase } from './compare-branch.ts';

export interface Comparison extends Omit<ChangeList, 'files' | 'total'> {
  /** Each change whose content must not be shown because of its path's history is marked as `private` (W3). */
  readonly changes: readonly Change[];
}

const NO_CHANGES = 'No turn of this conversation has changed the workspace.';
const BEFORE_MOVE = 'Its checkpoints stayed behind when it moved here. /diff branch includes its earlier changes.';

export async function compareScope(
  recorder: Recorder,
  context: WorkspaceContext,
  conversation: string,
  scope: ReviewScope,
): Promise<Comparison> {
  const { catalogue } = recorder;
  if (scope.kind === 'branch') {
    const now = await recorder.snapshotNow(context);
    const { title, changes } = await compareWithBase(
      context,
      now,
      catalogue.worktrees.findContaining(context.workspace),
    );
    return { title, changes: await markPrivate(context, changes, listOncePrivate(catalogue, conversation), now) };
  }
  const all = catalogue.list(conversation);
  const live = all.filter(({ expired }) => expired !== 'all');
  const [first] = live;
  const worktree = catalogue.worktrees.findMadeFor(conversation);
  // Against its start, a landed folder shows the task's unapplied work too. A subfolder has snapshots of its own.
  const isLanded = scope.kind === 'conversation' && worktree?.arrival && worktree.path === context.workspace;
  const landed = isLanded ? worktree.start : undefined;
  const moved = worktree?.arrival && BEFORE_MOVE;
  if (!first && !landed && scope.turn === undefined) {
    // A workspace that cannot be recorded has no checkpoints either, and the reason says more than an empty list.
    await recorder.snapshotNow(context);
    return {
      title: 'No changes',
      remark: all[0] ? 'Its checkpoints have expired.' : (moved ?? NO_CHANGES),
      changes: [],
    };
  }
  let remark: string | undefined;
  const now = await recorder.snapshotNow(context).catch((error: unknown) => {
    remark = `Only the changes that were recorded are shown. ${messageOf(error)}`;
    return undefined;
  });
  if (scope.kind === 'turn' || !(first || landed)) {
    const turns = live.filter((each) => each.turn !== '' && !isRevert(catalogue, each));
    const checkpoint = scope.turn === undefined ? (turns.at(-1) ?? live.at(-1)) : findTurn(live, scope.turn);
    if (!checkpoint) throw refusals.noTurn();
    const idOf = (each: Checkpoint | undefined): number | undefined => (each?.turn ? Number(each.turn) : undefined);
    return {
      title: `In the turn “${checkpoint.gist}”`,
      remark,
      turn: idOf(checkpoint),
      earlier: idOf(turns.findLast(({ number }) => number < checkpoint.number)),
      later: idOf(turns.find(({ number }) => number > checkpoint.number)),
      changes: await compareTurn(catalogue, context, checkpoint, now),
    };
  }
  const made: Change[] = [];
  for (const each of live) for (const change of await readMade(catalogue, context, each, now)) made.push(change);
  const then = landed ?? (first && catalogue.readSnapshot(first));
  const recorded = now && withoutIgnored(now);
  const ignored = new Set([then, recorded].flatMap((snapshot) => snapshot?.leftOut ?? []));
  const found =
    then && recorded ? await diffSince(context, then, recorded, made, ignored) : await combineChanges(context, made);
  const start = first === all[0] ? 'this conversation first changed the workspace' : `checkpoint ${first?.number}`;
  const hidden = [...ignored, ...listPrivateNames(made), ...listOncePrivate(catalogue, conversation)];
  const changes = await markPrivate(context, found, hidden, now);
  if (landed && worktree?.carried?.length) return { title: 'Before and since it moved here', remark, changes };
  return { title: `Since ${landed ? 'it moved here' : start}`, remark: remark ?? moved, changes };
}

/** What the turn's calls changed, less what has been reverted from the review of that turn. */
export async function compareTurn(
  catalogue: Catalogue,
  context: WorkspaceContext,
  checkpoint: Checkpoint,
  now?: Snapshot,
): Promise<Change[]> {
  const made = await readMade(catalogue, context, checkpoint, now);
  const byName = new Map((await combineChanges(context, made)).map((change) => [change.name, change]));
  const later = catalogue.list(checkpoint.conversation).filter(({ number }) => number > checkpoint.number);
  for (const { step } of later.flatMap((each) => catalogue.listSteps(each))) {
    if (isPending(step) || step.revert?.turn !== Number(checkpoint.turn)) continue;
    for (const { name, from, to } of step.changes) {
      const change = byName.get(name);
      if (change && isSame(change.to, from)) byName.set(name, { ...change, to });
    }
  }
  const changes = [...byName.values()].filter(({ from, to }) => !isSame(from, to));
  const hidden = [
    ...(catalogue.readSnapshot(checkpoint)?.leftOut ?? []),
    ...listPrivateNames(made),
    ...listOncePrivate(catalogue, checkpoint.conversation),
  ];
  return markPrivate(context, changes, hidden, now);
}

const findTurn = (checkpoints: readonly Checkpoint[], id: number): Checkpoint | undefined =>
  checkpoints.findLast(({ turn }) => turn === String(id));

const isRevert = (catalogue: Catalogue, checkpoint: Checkpoint): boolean =>
  catalogue.listSteps(checkpoint).some(({ step }) => !isPending(step) && step.revert);

/** A command that is still running counts with what it has changed so far. */
async function readMade(
  catalogue: Catalogue,
  context: WorkspaceContext,
  checkpoint: Checkpoint,
  now: Snapshot | undefined,
): Promise<Change[]> {
  const parts: (readonly Change[])[] = [];
  for (const { step } of catalogue.listSteps(checkpoint)) {
    if (!isPending(step)) {
      parts.push(step.changes);
      continue;
    }
    const after = step.closed ?? now;
    const build = step.closed ? buildWholeTurnStep : buildCommandStep;
    if (after) parts.push((await build(context, { before: step.opened, after, began: checkpoint.began })).changes);
  }
  return parts.flat();
}

/** Drops forbidden paths, and marks the `hidden` ones, those that are ignored now, and new copies of ignored files. */
async function markPrivate(
  context: WorkspaceContext,
  changes: readonly Change[],
  hidden: readonly FileName[],
  now: Snapshot | undefined,
): Promise<Change[]> {
  const names = new Set([...hidden, ...(now?.ignored?.roots ?? [])]);
  const ignored = await context.repo.diffTrees(EMPTY_TREE, now?.ignored?.tree ?? EMPTY_TREE);
  const hashes = new Set(ignored.flatMap(({ to }) => blobHash(to) ?? []));
  hashes.delete(EMPTY_FILE);
  return (await dropForbidden(context, changes)).map(({ name, from, to, ...marks }) => {
    const isCopy = !from && hashes.has(to?.hash ?? '');
    return { name, from, to, private: Boolean(marks.ignored || marks.private) || isCopy || isUnder(names, name) };
  });
}
