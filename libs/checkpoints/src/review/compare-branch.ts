// Compares the workspace, committed or not, with the commit at which its branch left its base.
import { type Change, isSame } from '../files/change.ts';
import { createStatReader, encodeName, isUnder } from '../files/file-name.ts';
import { Git } from '../git/git.ts';
import { readHead } from '../git/head.ts';
import { refusals } from '../refusals.ts';
import type { Snapshot } from '../snapshot/snapshot.ts';
import { EMPTY_TREE } from '../store/snapshot-repo.ts';
import type { WorkspaceContext } from '../store/workspace-queue.ts';
import { standsAlone, type Worktree } from '../store/worktree-table.ts';
import { readCommitted } from '../worktree/task-changes.ts';

const BASES = ['origin/HEAD', 'origin/main', 'origin/master', 'main', 'master'];

interface Base {
  readonly name: string;
  readonly commit: string;
}

export async function compareWithBase(
  context: WorkspaceContext,
  now: Snapshot,
  worktree: Worktree | undefined,
): Promise<{ readonly title: string; readonly changes: Change[] }> {
  const { workspace, settings, repo } = context;
  if (!now.head) throw refusals.noBranch(workspace);
  const git = await Git.withUserConfig(workspace, settings).withoutFilters();
  const main = worktree && !standsAlone(worktree) && (await readHead({ workspace: worktree.main, settings }));
  const names = main ? [main.branch === 'HEAD' ? main.commit : main.branch] : BASES;
  const base = await findBase(git, names, now.head.branch);
  const commit = base?.commit ?? now.head.commit;

  const candidates = new Set([
    ...(await git.records(['diff-index', '-z', '--name-only', '--relative', '--ignore-submodules', commit, '--'])),
    ...(await git.records(['ls-files', '-z', '--others', '--exclude-standard'])),
  ]);
  const forbidden = await context.filter.selectForbidden([...candidates], context.signal);
  const allowed = [...candidates].filter((name) => !forbidden.has(name));
  const top = await git.run(['rev-parse', '--show-toplevel']);
  const prefix = encodeName(await git.run(['rev-parse', '--show-prefix']));
  const fromTop = allowed.map((name) => prefix + name);
  const committed = await readCommitted({ ...context, workspace: top }, commit, fromTop, () => true);
  const recorded = (await repo.diffTrees(EMPTY_TREE, now.tree)).map(({ name, to }) => [name, to] as const);
  const current = new Map([...recorded, ...(now.unrecorded ?? [])]);
  const [stat, leftOut] = [createStatReader(workspace), new Set(now.leftOut)];
  const changes = allowed
    .map((name): Change => ({ name, from: committed.get(prefix + name), to: current.get(name) }))
    // A file that the snapshot left out has not been deleted.
    .filter(({ name, from, to }) => !isSame(from, to) && (to || !isUnder(leftOut, name) || !stat(name)));
  const branch = now.head.branch === 'HEAD' ? now.head.commit.slice(0, 7) : now.head.branch;
  return { title: base ? `${branch} against ${base.name}` : `${branch} against its last commit`, changes };
}

/** Of the branches that exist, chooses the one that was left most recently, since the others may be out of date. */
async function findBase(git: Git, names: readonly string[], branch: string): Promise<Base | undefined> {
  let best: Base | undefined;
  for (const name of names.filter((each) => each !== branch)) {
    const commit = await git.tryRun(['merge-base', '--end-of-options', 'HEAD', name]);
    if (!commit || commit === best?.commit) continue;
    if (!best || (await git.tryRun(['merge-base', '--is-ancestor', best.commit, commit])) !== undefined)
      best = { name, commit };
  }
  return best;
}
