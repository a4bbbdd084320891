// Works out which checkpoint an /undo or a /restore targets, and plans from the steps recorded since then.
import type { Turn } from '@belay/agent';
import type { Catalogue, Checkpoint } from './catalogue.ts';
import { historiesOf, isSame } from './change.ts';
import { Git } from './git.ts';
import { describeHead, type Head, headOf, isSwitch } from './head.ts';
import { type Past, type Plan, planRestore, planUndo } from './plan.ts';
import { presentIn } from './present.ts';
import type { Recorder } from './recorder.ts';
import { refusals } from './refusals.ts';
import type { Site } from './sites.ts';
import type { Snapshot } from './snapshot.ts';
import { changesOf, type Step } from './step.ts';

export interface Goal {
  readonly checkpoint: Checkpoint;
  /** The checkpoints after the target. */
  readonly later: readonly Checkpoint[];
  /** Whether to restore the whole workspace, or only what the checkpoint's turn changed. */
  readonly scope: 'workspace' | 'turn';
}

export interface Planned {
  readonly plan: Plan;
  readonly turns: readonly Past[];
  /** What was checked out in the state being restored, and what is checked out now. */
  readonly heads: readonly [Head | undefined, Head | undefined];
  /** Undefined if no snapshot can be taken. An undo does not need one. */
  readonly now: Snapshot | undefined;
}

export function goalOf(catalogue: Catalogue, { conversation, task }: Turn): Goal {
  const all = catalogue.of(conversation);
  if (all.length === 0) throw refusals.noCheckpoints();
  const isUndo = task?.name === 'undo';
  if (isUndo && task.argument) throw refusals.badUndo();
  const checkpoint = isUndo ? all.at(-1) : all.find(({ number }) => String(number) === task?.argument);
  if (!checkpoint) throw refusals.noCheckpoint(task?.argument ?? '');
  if (checkpoint.expired === 'all') throw refusals.expired(checkpoint.number);
  const later = all.filter(({ number }) => number > checkpoint.number);
  return { checkpoint, later, scope: isUndo ? 'turn' : 'workspace' };
}

export async function planFor(recorder: Recorder, turn: Turn, site: Site, goal: Goal): Promise<Planned> {
  const turns: Past[] = [];
  for (const checkpoint of [goal.checkpoint, ...goal.later]) {
    turns.push({ checkpoint, steps: await recorder.stepsOf(turn, site, checkpoint) });
  }
  const head = await headOf(site);
  const then = recorder.catalogue.snapshotOf(goal.checkpoint);
  if (goal.scope === 'workspace' && then) {
    const now = await recorder.look(turn, site);
    return { plan: await planRestore(site, then, now, turns), turns, heads: [then.head, head], now };
  }

  // This is an undo, or a restore of a checkpoint with no snapshot. Both revert the recorded steps.
  const all = turns.flatMap(({ steps }) => steps);
  const steps = new Set(sinceLastSwitch(all, (await cameAlong(site, all, head)) ? all.at(-1)?.headAfter : head));
  if (steps.size === 0 && all.length > 0) {
    throw refusals.otherBranch(describeHead(all.at(-1)?.headAfter), describeHead(head), goal.checkpoint.number);
  }
  const reached = turns.map((past) => ({ ...past, steps: past.steps.filter((step) => steps.has(step)) }));
  const now = await recorder.look(turn, site).catch(() => site.signal?.throwIfAborted() ?? undefined);
  const [first] = steps;
  return { plan: await planUndo(site, reached), turns: reached, heads: [first?.headBefore, head], now };
}

/** Keeps only the steps since the user last switched branch. Earlier steps belong to the branch that they left. */
function sinceLastSwitch(steps: readonly Step[], now: Head | undefined): readonly Step[] {
  const left = steps.findLastIndex(({ headAfter }, at) => isSwitch(headAfter, steps[at + 1]?.headBefore ?? now));
  return steps.slice(left + 1);
}

/** Whether the user has carried all of the changes to a descendant of the steps' branch, as `git switch -c` does. */
async function cameAlong(
  { workspace, settings }: Site,
  steps: readonly Step[],
  now: Head | undefined,
): Promise<boolean> {
  const then = steps.at(-1)?.headAfter;
  if (!then || !isSwitch(then, now)) return false;
  const present = presentIn(workspace);
  const histories = [...historiesOf(changesOf(steps))];
  if (!histories.every(([name, history]) => isSame(present(name)?.version, history.at(-1)?.to))) return false;
  const asked = ['merge-base', '--is-ancestor', then.commit, 'HEAD'];
  return (await Git.theirs(workspace, settings).attempt(asked)) !== undefined;
}
