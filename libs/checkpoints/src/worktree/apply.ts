// /apply: merges a worktree's changes into its main checkout, or takes them back.

import { existsSync } from 'node:fs';
import { hostname } from 'node:os';
import type { Turn } from '@belay/agent';
import type { Change } from '../files/change.ts';
import type { FileName } from '../files/file-name.ts';
import { listOncePrivate } from '../record/once-private.ts';
import type { Recorder } from '../record/recorder.ts';
import { EMPTY_TREE } from '../store/snapshot-repo.ts';
import { standsAlone, type Worktree } from '../store/worktree-table.ts';
import { Application, type ApplySource, type Merge, undoApply } from './application.ts';
import { findRepository } from './choose-place.ts';
import { followUndo } from './follow-undo.ts';
import { measureForMain } from './measure-for-main.ts';
import { planMerge } from './plan-merge.ts';
import { worktreeRefusals } from './refusals.ts';
import { scopeOf, turnInMain } from './scope.ts';
import { readTaskChanges } from './task-changes.ts';

const FLAGS = ['--markers', '--undo', '--yes'];

export async function runApply(recorder: Recorder, turn: Turn, worktree: Worktree, argument: string): Promise<void> {
  const flags = argument.split(/\s+/).filter(Boolean);
  const [withMarkers = false, isUndo, isConfirmed = false] = FLAGS.map((flag) => flags.includes(flag));
  if (flags.some((flag) => !FLAGS.includes(flag)) || (isUndo && withMarkers)) throw worktreeRefusals.badApply();
  if (standsAlone(worktree)) throw worktreeRefusals.noClone(worktree.path);
  if ((await findRepository(worktree.main, turn.settings())) !== worktree.repository)
    throw worktreeRefusals.mainGone(worktree.main);
  const inMain = turnInMain(turn, worktree);
  try {
    if (isUndo) await undo(recorder, inMain, worktree, isConfirmed);
    else
      await new Application(recorder, inMain, toSource(recorder, turn, inMain, worktree)).run(withMarkers, isConfirmed);
  } finally {
    await recorder.afterTurn(inMain);
  }
}

async function undo(recorder: Recorder, inMain: Turn, { main, path }: Worktree, isConfirmed: boolean): Promise<void> {
  const { worktrees } = recorder.catalogue;
  const restored = await undoApply(recorder, inMain, isConfirmed, `${main} on ${hostname()}`);
  const worktree = worktrees.get(path);
  if (worktree) worktrees.update(path, followUndo(worktree, restored));
}

function toSource(recorder: Recorder, turn: Turn, inMain: Turn, worktree: Worktree): ApplySource {
  const { worktrees } = recorder.catalogue;
  return {
    label: worktree.branch,
    place: `This changes the main checkout on ${hostname()}, where the conversation runs.`,
    undoHint: `/undo or \`belay apply ${turn.conversation.slice(0, 8)} --undo\` takes that back.`,
    remarks: [],
    withMerge: (work) => withMerge(recorder, turn, inMain, worktree, work),
    record({ source, plan }): void {
      const earlier = worktrees.get(source.workspace)?.applied ?? [];
      worktrees.update(source.workspace, { applied: [...earlier, ...plan.applied], undone: [] });
    },
  };
}

/** The worktree's queue always comes before the main checkout's, so that two merges cannot wait for each other. */
function withMerge<Result>(
  recorder: Recorder,
  turn: Turn,
  inMain: Turn,
  known: Worktree,
  work: (merge: Merge) => Promise<Result>,
): Promise<Result> {
  const { queue, catalogue } = recorder;
  const { signal } = turn;
  const { path, branch } = known;
  if (!existsSync(path)) return Promise.reject(worktreeRefusals.gone(path, branch));
  return queue.runIn(scopeOf(known, turn), signal, async (source) => {
    // Another conversation in the worktree may have applied it meanwhile.
    const worktree = await measureForMain(source.repo, catalogue.worktrees.get(path) ?? known);
    const task = await readTaskChanges(source, worktree);
    return queue.run(inMain, signal, async (main) => {
      catalogue.markRepoUsed(main.workspace, recorder.clock.now());
      const now = await recorder.snapshot(main);
      const findRenames = async (missing: readonly Change[]): Promise<Map<FileName, FileName>> => {
        const own = await source.repo.diffTrees(EMPTY_TREE, task.now.tree);
        const known = new Set([...own, ...task.changes].map(({ name }) => name));
        const added = (await main.repo.diffTrees(EMPTY_TREE, now.tree)).filter(({ name }) => !known.has(name));
        return source.repo.findRenames([...missing, ...added], main.repo);
      };
      const plan = await planMerge(source, worktree, task, { filter: main.filter, findRenames });
      const oncePrivate = listOncePrivate(catalogue, turn.conversation, worktree.subfolder);
      return work({
        source,
        main,
        now,
        plan,
        hidden: [...task.hidden, ...oncePrivate, ...(now.ignored?.roots ?? [])],
      });
    });
  });
}
