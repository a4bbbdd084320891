// Finds what has changed in a worktree since it was made, whether or not that was committed.
import { rmSync } from 'node:fs';
import { join } from 'node:path';
import { makeFolder } from '@belay/home';
import { blobHash, type Change, isSame, isUnrecorded, type Version } from '../files/change.ts';
import { createStatReader, type FileName, isUnder } from '../files/file-name.ts';
import { Git } from '../git/git.ts';
import { EMPTY_FILE } from '../git/loose-objects.ts';
import { type Snapshot, takeSnapshot } from '../snapshot/snapshot.ts';
import { EMPTY_TREE } from '../store/snapshot-repo.ts';
import { storeCurrent } from '../store/store-current.ts';
import type { WorkspaceContext } from '../store/workspace-queue.ts';
import { standsAlone, type Worktree } from '../store/worktree-table.ts';
import { findRepository } from './choose-place.ts';
import { worktreeRefusals } from './refusals.ts';

export interface TaskChanges {
  /** Files and links only. A file that was applied and has since been changed back has equal `from` and `to`. */
  readonly changes: readonly Change[];
  /** The files whose `from` is from a later commit than the start, which both checkouts have. */
  readonly merged: ReadonlySet<FileName>;
  readonly now: Snapshot;
  /** The paths whose content must not be shown (W3). */
  readonly hidden: readonly FileName[];
}

/** Chooses the files to put in the snapshot repository, which is slow. */
type StoreFilter = (file: Pick<Change, 'name' | 'to'>) => boolean;

export async function readTaskChanges(context: WorkspaceContext, worktree: Worktree): Promise<TaskChanges> {
  const { repo, filter, settings, workspace } = context;
  const { start, path, branch, repository, applied } = worktree;
  if (!standsAlone(worktree) && (await findRepository(path, settings)) !== repository)
    throw worktreeRefusals.gone(path, branch);
  if (!start) throw worktreeRefusals.notRecorded(branch);
  const { snapshot: now } = await takeSnapshot(context);
  const changes = new Map((await repo.diffTrees(start.tree, now.tree)).map((change) => [change.name, change]));
  const merged = await readMergedVersions(context, worktree, ({ name, to }) => !isSame(changes.get(name)?.to, to));
  const others = [...merged.keys(), ...applied.map(({ name }) => name)].filter((name) => !changes.has(name));
  const files = new Map(
    (others.length > 0 ? await repo.diffTrees(EMPTY_TREE, now.tree) : []).map((each) => [each.name, each.to]),
  );
  for (const name of others) changes.set(name, { name, from: files.get(name), to: files.get(name) });
  for (const [name, from] of merged) changes.set(name, { name, from, to: changes.get(name)?.to });

  const ignored = new Set(now.ignored?.roots);
  const [largeBefore, largeNow] = [new Map(start.unrecorded), new Map(now.unrecorded)];
  for (const name of new Set([...largeBefore.keys(), ...largeNow.keys()])) {
    const change = changes.get(name);
    changes.set(name, { name, from: largeBefore.get(name) ?? change?.from, to: largeNow.get(name) ?? change?.to });
  }
  const wasApplied = new Set(applied.map(({ name }) => name));
  const [stat, leftOut] = [createStatReader(workspace), new Set(now.leftOut)];
  // A file that is still there but has become ignored or unreadable is missing from the snapshot, and was not deleted.
  const isUnseen = ({ name, to }: Change): boolean =>
    isUnder(ignored, name) ? stat(name) !== undefined : !to && isUnder(leftOut, name);
  const forbidden = await filter.selectForbidden([...changes.keys()], context.signal);
  const kept = [...changes.values()].filter(
    (change) =>
      (!isSame(change.from, change.to) || wasApplied.has(change.name)) &&
      !isUnseen(change) &&
      !forbidden.has(change.name),
  );
  const secrets = await repo.diffTrees(EMPTY_TREE, now.ignored?.tree ?? EMPTY_TREE);
  const hashes = new Set(secrets.map(({ to }) => blobHash(to)).filter((hash) => hash !== EMPTY_FILE));
  const copies = kept.filter(({ from, to }) => !from && to && hashes.has(to.hash)).map(({ name }) => name);
  return { changes: kept, merged: new Set(merged.keys()), now, hidden: [...start.leftOut, ...ignored, ...copies] };
}

/** Lists the folders of the submodules and nested repositories. */
export const listInnerRepositories = ({ repositories = [] }: Snapshot): FileName[] =>
  repositories.flatMap((entry) => /^(.+)\/\.git$/s.exec(entry)?.[1] ?? []);

/** Commits that the main checkout has too, after a merge or a rebase, are not the task's changes. */
async function readMergedVersions(
  context: WorkspaceContext,
  { main, path, commit }: Worktree,
  shouldStore: StoreFilter,
): Promise<Map<FileName, Version | undefined>> {
  if (main === path) return new Map();
  const git = Git.withUserConfig(path, context.settings).with({ signal: context.signal });
  const mainHead = await git.tryRun(['-C', main, 'rev-parse', '--verify', 'HEAD']);
  const shared = mainHead && (await git.tryRun(['merge-base', 'HEAD', mainHead]));
  if (!shared || shared === commit) return new Map();
  // If the main checkout is now on an older or unrelated branch, the start is still the better base.
  if ((await git.tryRun(['merge-base', '--is-ancestor', commit, shared])) === undefined) return new Map();
  const names = await git.records(['diff-tree', '-r', '-z', '--name-only', '--ignore-submodules', commit, shared]);
  const versions = await readCommitted(context, shared, names, shouldStore);
  const [stat, sparse] = [createStatReader(path), await listSkipped(git)];
  const isComparable = (name: FileName): boolean =>
    !isUnrecorded(versions.get(name)) && !(sparse.has(name) && !stat(name));
  return new Map(names.filter(isComparable).map((name) => [name, versions.get(name)]));
}

/** Lists the files that git does not expect in the checkout, such as those outside a sparse one. */
async function listSkipped(git: Git): Promise<Set<FileName>> {
  const records = await git.records(['ls-files', '-z', '-t']);
  return new Set(records.flatMap((record) => (record.startsWith('S ') ? record.slice(2) : [])));
}

/** Reads these files of a commit, with the line endings that a checkout would give them. */
export async function readCommitted(
  { workspace, settings, repo, signal }: WorkspaceContext,
  commit: string,
  names: readonly FileName[],
  shouldStore: StoreFilter = () => false,
): Promise<Map<FileName, Version>> {
  const versions = new Map<FileName, Version>();
  const wanted = new Set(names);
  const scratch = join(repo.root, 'committed');
  const git = (await Git.withUserConfig(workspace, settings).withoutFilters()).with({
    signal,
    env: { GIT_INDEX_FILE: join(scratch, 'index') },
    config: ['core.splitIndex=false', 'core.sparseCheckout=false'],
  });
  const nameOf = (entry: string): FileName => entry.slice(entry.indexOf('\t') + 1);
  const all = wanted.size > 0 ? await git.records(['ls-tree', '-r', '-z', commit]) : [];
  const entries = all.filter((entry) => entry.includes(' blob ', 6) && wanted.has(nameOf(entry)));
  if (entries.length === 0) return versions;
  rmSync(scratch, { recursive: true, force: true });
  try {
    const folder = makeFolder(join(scratch, 'files'));
    await git.run(['update-index', '-z', '--index-info'], entries);
    await git.run(['checkout-index', '--all', `--prefix=${folder}/`]);
    const read = await storeCurrent({ repo, signal }, folder, entries.map(nameOf), (name, to) =>
      shouldStore({ name, to }),
    );
    for (const [name, version] of read) if (version) versions.set(name, { mode: version.mode, hash: version.hash });
    return versions;
  } finally {
    rmSync(scratch, { recursive: true, force: true });
  }
}
