// Compares two snapshots, finding changes to files, folders and permissions.

import {
  type Change,
  EXECUTABLE,
  folderVersion,
  isRegular,
  isSame,
  sortByName,
  type Version,
} from '../files/change.ts';
import { type FileName, isUnder } from '../files/file-name.ts';
import { EMPTY_TREE } from '../store/snapshot-repo.ts';
import type { WorkspaceContext } from '../store/workspace-queue.ts';
import { NO_FILES, type RecordedFiles, withExecute } from './file-index.ts';
import type { Snapshot } from './snapshot.ts';

/** A name that a snapshot left out counts as absent from that snapshot. */
export async function compareSnapshots(
  context: WorkspaceContext,
  before: Snapshot,
  after: Snapshot,
): Promise<Change[]> {
  const parts = [
    await compareFiles(context, before, after),
    await compareFiles(context, before.ignored ?? NO_FILES, after.ignored ?? NO_FILES),
    await compareFolders(context, before, after),
  ];
  const roots = new Set([before, after].flatMap(({ ignored }) => ignored?.roots ?? []));
  // A name appears in two parts if it has become ignored, or if a folder has replaced a file.
  const changes = [...Map.groupBy(parts.flat(), ({ name }) => name)].map(([name, [one, other]]) => {
    return { name, from: one?.from ?? other?.from, to: one?.to ?? other?.to, ignored: isUnder(roots, name) };
  });
  return sortByName(changes.filter(({ from, to }) => !isSame(from, to)));
}

/** Drops the changes that only look like a creation or a deletion because one snapshot left the name out. */
export function dropLeftOut(changes: readonly Change[], before: Snapshot, after: Snapshot): Change[] {
  const [leftOutBefore, leftOutAfter] = [new Set(before.leftOut), new Set(after.leftOut)];
  return changes.filter(
    ({ name, from, to }) => (from || !isUnder(leftOutBefore, name)) && (to || !isUnder(leftOutAfter, name)),
  );
}

/** Drops changes to forbidden paths. The policy may have become stricter since they were recorded. */
export async function dropForbidden(
  { filter, signal }: WorkspaceContext,
  changes: readonly Change[],
): Promise<Change[]> {
  const forbidden = await filter.selectForbidden(
    changes.map(({ name }) => name),
    signal,
  );
  return changes.filter(({ name }) => !forbidden.has(name));
}

async function compareFiles(
  { repo }: WorkspaceContext,
  before: RecordedFiles,
  after: RecordedFiles,
): Promise<Change[]> {
  const changes = await repo.diffTrees(before.tree, after.tree);
  const [modesBefore, modesAfter] = [new Map(before.modes), new Map(after.modes)];
  const chmodded = new Set([...modesBefore.keys(), ...modesAfter.keys()]);
  for (const name of chmodded) if (modesBefore.get(name) === modesAfter.get(name)) chmodded.delete(name);
  for (const { name } of changes) chmodded.delete(name);
  const all = chmodded.size > 0 ? await repo.diffTrees(EMPTY_TREE, after.tree) : [];
  const unchanged = all.flatMap(({ name, to }) => (chmodded.has(name) ? { name, from: to, to } : []));
  return [...changes, ...unchanged].map(({ name, from, to }) => ({
    name,
    from: withPermissions(from, modesBefore.get(name), before.usual),
    to: withPermissions(to, modesAfter.get(name), after.usual),
  }));
}

function withPermissions(version: Version | undefined, own?: number, usual?: number): Version | undefined {
  if (!isRegular(version)) return version;
  return { ...version, permissions: own ?? (usual && version.mode === EXECUTABLE ? withExecute(usual) : usual) };
}

async function compareFolders({ repo }: WorkspaceContext, before: Snapshot, after: Snapshot): Promise<Change[]> {
  const readFolders = async ({ folders, tree }: Snapshot): Promise<Map<FileName, number | undefined>> =>
    new Map<FileName, number | undefined>(folders ?? (await repo.listFolders(tree)).map((name) => [name, undefined]));
  const [foldersBefore, foldersAfter] = [await readFolders(before), await readFolders(after)];
  const findVersion = (folders: typeof foldersBefore, name: FileName): Version | undefined =>
    folders.has(name) ? folderVersion(folders.get(name)) : undefined;
  return [...new Set([...foldersBefore.keys(), ...foldersAfter.keys()])]
    .map((name) => ({ name, from: findVersion(foldersBefore, name), to: findVersion(foldersAfter, name) }))
    .filter(({ from, to }) => !isSame(from, to));
}
