// Works out which checkpoint an /undo or a /restore targets, and plans from the steps recorded since then.
import { relative, resolve } from 'node:path';
import type { Turn } from '@belay/agent';
import { groupHistories, isSame } from '../files/change.ts';
import { encodeName, type FileName } from '../files/file-name.ts';
import { createCurrentReader } from '../files/read-current.ts';
import { Git } from '../git/git.ts';
import { describeHead, type Head, isSwitch, readHead } from '../git/head.ts';
import type { Recorder } from '../record/recorder.ts';
import { listChanges, type PastTurn, type Step } from '../record/step.ts';
import { refusals } from '../refusals.ts';
import type { Snapshot } from '../snapshot/snapshot.ts';
import { type Catalogue, isMainKey } from '../store/catalogue.ts';
import type { Checkpoint } from '../store/checkpoint.ts';
import type { TurnContext, WorkspaceContext } from '../store/workspace-queue.ts';
import { type Plan, planRestore, planUndo } from './plan.ts';

export interface RestoreTarget {
  readonly checkpoint: Checkpoint;
  /** The checkpoints after the target. */
  readonly later: readonly Checkpoint[];
  /** Whether to restore the whole workspace, or only what the checkpoint's turn changed. */
  readonly scope: 'workspace' | 'turn';
  /** Limits an undo to this file or folder. */
  readonly path?: FileName;
  /** Set for a rewind, which undoes the later turns too: the conversations that the turns ran in. */
  readonly origins?: readonly string[];
}

export interface PlannedRestore {
  readonly plan: Plan;
  readonly turns: readonly PastTurn[];
  /** What was checked out in the state being restored, and what is checked out now. */
  readonly heads: readonly [Head | undefined, Head | undefined];
  /** Undefined if no snapshot can be taken. An undo does not need one. */
  readonly now: Snapshot | undefined;
}

/** The number that /restore takes. It cannot reach the checkpoints that /apply has made of the main checkout. */
export const toRestoreNumber = ({ conversation, number }: Checkpoint): number | undefined =>
  isMainKey(conversation) ? undefined : number;

export function findTarget(catalogue: Catalogue, { conversation, workspace, task, movedFrom }: Turn): RestoreTarget {
  const all = catalogue.list(conversation);
  if (all.length === 0) throw movedFrom ? refusals.leftBehind(movedFrom) : refusals.noCheckpoints();
  const isUndo = task?.name === 'undo';
  if (isUndo && task.argument) {
    const path = encodeName(relative(workspace, resolve(workspace, task.argument)));
    const hasChanged = (each: Checkpoint): boolean =>
      listChanges(catalogue.listSteps(each).map(({ step }) => step)).some(({ name }) => isAtOrIn(path, name));
    const checkpoint = all.findLast(hasChanged);
    if (!checkpoint) throw refusals.badUndo(task.argument);
    return { checkpoint, later: [], scope: 'turn', path };
  }
  const checkpoint = isUndo ? all.at(-1) : all.find(({ number }) => String(number) === task?.argument);
  if (!checkpoint) throw refusals.noCheckpoint(task?.argument ?? '');
  if (checkpoint.expired === 'all') throw refusals.expired(checkpoint.number);
  const later = all.filter(({ number }) => number > checkpoint.number);
  return { checkpoint, later, scope: isUndo ? 'turn' : 'workspace' };
}

export async function planForTarget(
  recorder: Recorder,
  context: TurnContext,
  target: RestoreTarget,
): Promise<PlannedRestore> {
  const turns: PastTurn[] = [];
  for (const checkpoint of [target.checkpoint, ...target.later]) {
    const steps = await recorder.finishSteps(context, checkpoint);
    turns.push({ checkpoint, steps: steps.map((step) => (target.path ? limitStep(step, target.path) : step)) });
  }
  const head = await readHead(context);
  const then = recorder.catalogue.readSnapshot(target.checkpoint);
  if (target.scope === 'workspace' && then) {
    const now = await recorder.snapshot(context);
    return { plan: await planRestore(context, then, now, turns), turns, heads: [then.head, head], now };
  }

  // This is an undo, or a restore of a checkpoint with no snapshot. Both revert the recorded steps.
  const all = turns.flatMap(({ steps }) => steps);
  const stepsHead = (await wasCarriedOver(context, all, head)) ? all.at(-1)?.headAfter : head;
  const steps = new Set(dropBeforeLastSwitch(all, stepsHead));
  if (steps.size === 0 && all.length > 0) {
    throw refusals.otherBranch(
      describeHead(all.at(-1)?.headAfter),
      describeHead(head),
      toRestoreNumber(target.checkpoint),
    );
  }
  const applicable = turns.map((past) => ({ ...past, steps: past.steps.filter((step) => steps.has(step)) }));
  const now = await recorder.snapshot(context).catch(() => context.signal?.throwIfAborted() ?? undefined);
  const [first] = steps;
  return { plan: await planUndo(context, applicable), turns: applicable, heads: [first?.headBefore, head], now };
}

const isAtOrIn = (path: FileName, name: FileName): boolean => name === path || name.startsWith(`${path}/`);

function limitStep(step: Step, path: FileName): Step {
  const isWanted = (name: FileName): boolean => isAtOrIn(path, name);
  const changes = step.changes.filter(({ name }) => isWanted(name));
  // The user has named the path, so it is reverted whoever changed it.
  const unsure = [...(step.unsure ?? []), ...(step.unreported ?? [])];
  const unattributed = step.unattributed?.filter(isWanted);
  return { ...step, changes, lost: step.lost?.filter(isWanted), unreported: [], unsure, unattributed };
}

/** Keeps only the steps since the user last switched branch. Earlier steps belong to the branch that they left. */
function dropBeforeLastSwitch(steps: readonly Step[], now: Head | undefined): readonly Step[] {
  const left = steps.findLastIndex(({ headAfter }, at) => isSwitch(headAfter, steps[at + 1]?.headBefore ?? now));
  return steps.slice(left + 1);
}

/** Whether the user has carried all of the changes to a descendant of the steps' branch, as `git switch -c` does. */
async function wasCarriedOver(
  { workspace, settings }: WorkspaceContext,
  steps: readonly Step[],
  now: Head | undefined,
): Promise<boolean> {
  const then = steps.at(-1)?.headAfter;
  if (!then || !isSwitch(then, now)) return false;
  const readCurrent = createCurrentReader(workspace);
  const histories = [...groupHistories(listChanges(steps))];
  if (!histories.every(([name, history]) => isSame(readCurrent(name)?.version, history.at(-1)?.to))) return false;
  const args = ['merge-base', '--is-ancestor', then.commit, 'HEAD'];
  return (await Git.withUserConfig(workspace, settings).tryRun(args)) !== undefined;
}
