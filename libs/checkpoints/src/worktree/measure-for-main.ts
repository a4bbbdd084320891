// A worktree that came from another machine brought work that its main checkout here may or may not have.
import type { SnapshotRepo } from '../store/snapshot-repo.ts';
import type { Worktree } from '../store/worktree-table.ts';

/** As with a fork, that work counts as applied if the main checkout has it, and as the task's otherwise. */
export async function measureForMain(repo: SnapshotRepo, worktree: Worktree): Promise<Worktree> {
  const { start, applied, arrival } = worktree;
  if (!start || !arrival?.inClone) return worktree;
  const { commit, tree } = arrival.inClone;
  const brought = await repo.diffTrees(tree, start.tree);
  const versions = brought.map(({ name, from, to }) => ({ name, version: to, replaced: from }));
  return { ...worktree, commit, start: { ...start, tree }, applied: [...versions, ...applied] };
}
