// Carries the state from which a conversation's changes are measured. For a checkout of the user's, that is the
// checkout as it leaves. A folder that belay made has changes already, which the user's checkout still lacks.
import { mkdirSync } from 'node:fs';
import { join } from 'node:path';
import { blobHash, isSame, isUnrecorded } from '../files/change.ts';
import { isUnder } from '../files/file-name.ts';
import { createCurrentReader } from '../files/read-current.ts';
import type { SnapshotRepo } from '../store/snapshot-repo.ts';
import type { WorkspaceContext } from '../store/workspace-queue.ts';
import type { Worktree } from '../store/worktree-table.ts';
import { timeSlice } from '../time-slice.ts';
import { listInnerRepositories, readTaskChanges } from '../worktree/task-changes.ts';
import type { PackContents } from './schemas.ts';
import { fromLines, type ScratchRepo, type TreeEntry, toLines } from './scratch-repo.ts';

export interface Base {
  /** The earlier version of each file that has changed, as `repo` has it. */
  readonly entries: readonly TreeEntry[];
  readonly repo: SnapshotRepo;
}

export async function readBase(context: WorkspaceContext, worktree: Worktree): Promise<Base> {
  const { changes, now } = await readTaskChanges(context, worktree);
  // What a folder that moved here has given to this machine's clone, the machine that it came from still lacks.
  const applied = new Map((worktree.arrival ? [] : worktree.applied).map(({ name, version }) => [name, version]));
  const inner = new Set(listInnerRepositories(now));
  const entries = changes.flatMap(({ name, from, to }): TreeEntry[] => {
    const version = applied.has(name) ? applied.get(name) : from;
    return isSame(version, to) || isUnrecorded(version) || isUnder(inner, name) ? [] : [[name, version]];
  });
  return { entries, repo: context.repo };
}

/** The blobs are hashed again, since the two repositories may not use the same function. */
export async function writeBase(scratch: ScratchRepo, base?: Base): Promise<Pick<PackContents, 'base' | 'added'>> {
  const entries = base?.entries ?? [];
  const hashes = [...new Set(entries.flatMap(([, version]) => blobHash(version) ?? []))];
  const store = (folder: string): Promise<string> =>
    scratch.git.run(
      ['hash-object', '-w', '--no-filters', '--stdin-paths'],
      toLines(hashes.map((hash) => join(folder, hash))),
    );
  const stored = fromLines(hashes.length > 0 ? await base?.repo.unpack(hashes, store) : '');
  const rehashed = new Map(hashes.map((hash, at) => [hash, stored[at] ?? '']));
  await scratch.fillIndex(
    undefined,
    entries.flatMap(([name, each]) => (each ? [[name, { ...each, hash: rehashed.get(each.hash) ?? '' }]] : [])),
  );
  return { base: await scratch.writeTree(), added: entries.flatMap(([name, version]) => (version ? [] : name)) };
}

/** Puts the base's files in a landing's snapshot repository. Returns `tree` with them in place of the landed ones. */
export async function restoreBase(
  { repo, signal }: WorkspaceContext,
  scratch: ScratchRepo,
  { base, added }: PackContents,
  tree: string,
): Promise<string> {
  const names = await scratch.git.records(['ls-tree', '-r', '-z', '--name-only', base]);
  if (names.length + added.length === 0) return tree;
  const folder = join(scratch.root, 'base');
  mkdirSync(folder);
  await scratch.fillIndex(base, []);
  await scratch.git.run(['checkout-index', '--all', `--prefix=${folder}/`]);
  const read = createCurrentReader(folder);
  const entries = added.map((name): TreeEntry => [name, undefined]);
  for await (const name of timeSlice(names, signal)) {
    const { version, bytes } = read(name) ?? {};
    if (version && bytes) entries.push([name, { mode: version.mode, hash: repo.put(bytes) }]);
  }
  return repo.amendTree(tree, entries);
}
