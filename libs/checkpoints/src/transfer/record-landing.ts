// Records the states from which a landing's changes are measured: for the checkout that it left, and for a clone here.
import { join } from 'node:path';
import { makeFolder } from '@belay/home';
import { MAX_FILE_MIB } from '@belay/workspace';
import { isUnrecorded } from '../files/change.ts';
import type { FileName } from '../files/file-name.ts';
import { Git, undefinedOnFailure } from '../git/git.ts';
import { MAX_FILES, MIB } from '../limits.ts';
import type { Recorder } from '../record/recorder.ts';
import { EMPTY_TREE } from '../store/snapshot-repo.ts';
import type { Scope, WorkspaceContext } from '../store/workspace-queue.ts';
import { type Arrival, standsAlone, type Worktree } from '../store/worktree-table.ts';
import { recordWorktree } from '../worktree/record-worktree.ts';
import { readCommitted } from '../worktree/task-changes.ts';
import { unpackVersions } from './base.ts';
import { listTree } from './repository.ts';
import type { PackContents } from './schemas.ts';
import { type ScratchRepo, type TreeEntry, toLines } from './scratch-repo.ts';

/** The worktree has no `start` if it is too large to record. */
export async function recordLanding(
  { catalogue, queue, clock }: Recorder,
  worktree: Worktree,
  scope: Scope,
  scratch: ScratchRepo,
  contents: PackContents,
): Promise<Worktree> {
  catalogue.markRepoUsed(worktree.path, clock.now());
  await queue.runIn(scope, undefined, (context) => seedSnapshots(context, scratch, contents.files));
  const now = await recordWorktree(queue, scope);
  if (!now) return worktree;
  return queue.runIn(scope, undefined, async (context) => {
    const earlier = await unpackVersions(context, scratch, contents.start);
    const given = await unpackVersions(context, scratch, contents.applied);
    const start = { ...now, tree: await context.repo.amendTree(now.tree, earlier) };
    const applied = given.map(([name, version]) => ({ name, version, replaced: version }));
    const changes = await context.repo.diffTrees(start.tree, now.tree);
    const carried = changes.map(({ name, to }) => ({ name, version: to }));
    const unseen = new Set([...now.leftOut, ...contents.absent]);
    const inClone = standsAlone(worktree)
      ? undefined
      : await recordClone(context, worktree, contents, now.tree, unseen);
    return { ...worktree, start, applied, carried, arrival: worktree.arrival && { ...worktree.arrival, inClone } };
  });
}

/** Copies the files in one pack. The first snapshot would otherwise write each by itself, which is far slower. */
async function seedSnapshots({ repo, filter }: WorkspaceContext, { git }: ScratchRepo, tree: string): Promise<void> {
  // A snapshot repository uses SHA-1.
  if (tree.length !== EMPTY_TREE.length) return;
  const files = await listTree(git, tree);
  if (files.length > MAX_FILES) return;
  const forbidden = await filter.selectForbidden(files.map(({ name }) => name));
  const hashes = files.flatMap(({ name, hash, size = Infinity }) =>
    size <= MAX_FILE_MIB * MIB && !forbidden.has(name) ? hash : [],
  );
  const base = join(makeFolder(join(repo.root, 'objects', 'pack')), 'pack');
  if (hashes.length > 0) await git.run(['pack-objects', '--window=0', '-q', base], toLines(hashes));
}

/** Returns `tree` without the commits and the uncommitted work that the clone's checkout lacks. */
async function recordClone(
  context: WorkspaceContext,
  { main, commit: head }: Worktree,
  { files }: PackContents,
  tree: string,
  unseen: ReadonlySet<FileName>,
): Promise<Arrival['inClone']> {
  const git = Git.withUserConfig(main, context.settings);
  const commit = (await git.tryRun(['merge-base', 'HEAD', head])) ?? head;
  const differing = await git.records(['diff-tree', '-r', '-z', '--name-only', '--ignore-submodules', commit, files]);
  const names = differing.filter((name) => !unseen.has(name));
  // A partial clone may lack that commit's files.
  const versions = await undefinedOnFailure(readCommitted(context, commit, names, () => true));
  if (!versions) return undefined;
  const entries = names.map((name): TreeEntry => [name, versions.get(name)]);
  const recorded = entries.filter(([, version]) => !isUnrecorded(version));
  return { commit, tree: await context.repo.amendTree(tree, recorded) };
}
