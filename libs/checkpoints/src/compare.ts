// Compares two snapshots, finding changes to files, folders and permissions.

import { type Change, EXECUTABLE, folderWith, inOrder, isRegular, isSame, type Version } from './change.ts';
import { NOTHING, type Recorded, withExecute } from './file-index.ts';
import { isUnder, type Name } from './names.ts';
import { paced } from './paced.ts';
import { EMPTY_TREE } from './shadow.ts';
import type { Site } from './sites.ts';
import type { Snapshot } from './snapshot.ts';

/** A name that a snapshot left out counts as absent from that snapshot. */
export async function changesBetween(site: Site, before: Snapshot, after: Snapshot): Promise<Change[]> {
  const parts = [
    await fileChanges(site, before, after),
    await fileChanges(site, before.ignored ?? NOTHING, after.ignored ?? NOTHING),
    await folderChanges(site, before, after),
  ];
  const roots = new Set([before, after].flatMap(({ ignored }) => ignored?.roots ?? []));
  // A name appears in two parts if it has become ignored, or if a folder has replaced a file.
  const changes = [...Map.groupBy(parts.flat(), ({ name }) => name)].map(([name, [one, other]]) => {
    return { name, from: one?.from ?? other?.from, to: one?.to ?? other?.to, ignored: isUnder(roots, name) };
  });
  return inOrder(changes.filter(({ from, to }) => !isSame(from, to)));
}

/** Drops the changes that only look like a creation or a deletion because one snapshot left the name out. */
export function visible(changes: readonly Change[], before: Snapshot, after: Snapshot): Change[] {
  const [unseenBefore, unseenAfter] = [new Set(before.leftOut), new Set(after.leftOut)];
  return changes.filter(
    ({ name, from, to }) => (from || !isUnder(unseenBefore, name)) && (to || !isUnder(unseenAfter, name)),
  );
}

/** Drops changes to forbidden paths. The policy may have become stricter since they were recorded. */
export async function permitted({ bounds, signal }: Site, changes: Iterable<Change>): Promise<Change[]> {
  const kept: Change[] = [];
  for await (const change of paced(changes, signal)) if (!bounds.forbids(change.name)) kept.push(change);
  return kept;
}

async function fileChanges({ shadow }: Site, before: Recorded, after: Recorded): Promise<Change[]> {
  const changes = await shadow.changes(before.tree, after.tree);
  const [modesBefore, modesAfter] = [new Map(before.modes), new Map(after.modes)];
  const chmodded = new Set([...modesBefore.keys(), ...modesAfter.keys()]);
  for (const name of chmodded) if (modesBefore.get(name) === modesAfter.get(name)) chmodded.delete(name);
  for (const { name } of changes) chmodded.delete(name);
  const all = chmodded.size > 0 ? await shadow.changes(EMPTY_TREE, after.tree) : [];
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

async function folderChanges({ shadow }: Site, before: Snapshot, after: Snapshot): Promise<Change[]> {
  const foldersOf = async ({ folders, tree }: Snapshot): Promise<Map<Name, number | undefined>> =>
    new Map<Name, number | undefined>(folders ?? (await shadow.foldersIn(tree)).map((name) => [name, undefined]));
  const [was, is] = [await foldersOf(before), await foldersOf(after)];
  const versionIn = (folders: typeof was, name: Name): Version | undefined =>
    folders.has(name) ? folderWith(folders.get(name)) : undefined;
  return [...new Set([...was.keys(), ...is.keys()])]
    .map((name) => ({ name, from: versionIn(was, name), to: versionIn(is, name) }))
    .filter(({ from, to }) => !isSame(from, to));
}
