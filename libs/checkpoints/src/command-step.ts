// Works out what a command changed, from the snapshots before and after it.
import { isRebuildable, walk } from '@belay/workspace';
import { blobOf, type Change, isSame } from './change.ts';
import { changesBetween, visible } from './compare.ts';
import { isUnder, type Name, pathOf, statsWithin } from './names.ts';
import { EMPTY_FILE } from './objects.ts';
import { presentIn } from './present.ts';
import { EMPTY_TREE } from './shadow.ts';
import type { Site } from './sites.ts';
import type { Snapshot } from './snapshot.ts';
import { statsOf } from './stamps.ts';
import type { Step } from './step.ts';

/** How many entries of an unrecorded folder are examined for signs of change. */
const MAX_ENTRIES = 2000;

/** `after` must be the current state of the workspace. `began` is the time of the turn's checkpoint. */
export async function commandStep(site: Site, before: Snapshot, after: Snapshot, began: number): Promise<Step> {
  if (before === after) return { changes: [] };
  const changes = withUnrecorded(site, await changesBetween(site, before, after), before, after);
  return { ...(await described(site, changes, before, began)), headBefore: before.head, headAfter: after.head };
}

/** Builds one step for a turn in the first format, which was recorded only at its start and its end. */
export async function turnStep(site: Site, before: Snapshot, after: Snapshot, began: number): Promise<Step> {
  const changes = visible(await changesBetween(site, before, after), before, after);
  return { ...(await described(site, changes, before, began)), late: true };
}

/** Corrects the changes for names that one of the snapshots left out, and adds changes for oversized files. */
function withUnrecorded(site: Site, found: readonly Change[], before: Snapshot, after: Snapshot): Change[] {
  const [unseenBefore, unseenAfter] = [new Set(before.leftOut), new Set(after.leftOut)];
  const [largeBefore, largeAfter] = [new Map(before.unrecorded), new Map(after.unrecorded)];
  const ignoredRoots = new Set([before, after].flatMap(({ ignored }) => ignored?.roots ?? []));
  const present = presentIn(site.workspace);
  const changes = new Map(found.map((change) => [change.name, change]));
  for (const name of largeAfter.keys()) {
    if (!changes.has(name))
      changes.set(name, { name, from: undefined, to: undefined, ignored: isUnder(ignoredRoots, name) });
  }
  return [...changes.values()].flatMap((change) => {
    const { name, from = largeBefore.get(name) } = change;
    if (!from && isUnder(unseenBefore, name)) return [];
    if (change.to || !isUnder(unseenAfter, name)) return { ...change, from };
    // The second snapshot left this name out, perhaps because its folder grew too large, so check the disk.
    const now = site.bounds.forbids(name) ? undefined : present(name);
    if (!now || isSame(from, now.version)) return [];
    if (now.bytes) site.shadow.put(now.bytes);
    return { ...change, from, to: now.version };
  });
}

async function described(site: Site, found: readonly Change[], before: Snapshot, began: number): Promise<Step> {
  const stat = statsWithin(site.workspace);
  const isGone = (name: Name): boolean => !statsOf(pathOf(site.workspace, name));
  const lost = [...before.leftOut, ...(before.repositories ?? [])].filter(isGone);
  const created = found.filter(({ from, to }) => !blobOf(from) && blobOf(to));
  if (created.length === 0) return { changes: found, lost };

  const isOlder = (name: Name): boolean => {
    const stats = stat(name);
    return stats?.nlink === 1 && stats.birthtimeMs > 0 && stats.birthtimeMs < began;
  };
  const [gone, come] = (['from', 'to'] as const).map((side) => new Set(found.map((change) => blobOf(change[side]))));
  const older = created.filter(({ name, to }) => !gone?.has(blobOf(to)) && isOlder(name));
  const deleted = found.filter(({ from, to }) => blobOf(from) && !to && !come?.has(blobOf(from)));
  // A new file that is older than the turn was moved here. Unless enough recorded files have disappeared to account for
  // all such files, they came from an unrecorded path.
  const movedIn = older.length > deleted.length ? older : [];

  const ignored = await site.shadow.changes(EMPTY_TREE, before.ignored?.tree ?? EMPTY_TREE);
  const hashes = new Set(ignored.map(({ to }) => blobOf(to)).filter((hash) => hash !== EMPTY_FILE));
  const hidden = new Set([...movedIn, ...created.filter(({ to }) => hashes.has(blobOf(to)))]);
  return {
    changes: found.map((change) => (hidden.has(change) ? { ...change, private: true } : change)),
    lost,
    movedIn: movedIn.map(({ name }) => name),
    touched: before.leftOut.filter((name) => stat(name)?.isDirectory() && hasChanged(site, name, began)),
  };
}

/** Whether a file was added to or removed from an unrecorded folder. Rebuildable folders are skipped. */
function hasChanged({ workspace }: Site, folder: Name, since: number): boolean {
  const path = pathOf(workspace, folder);
  if (isRebuildable(path, true)) return false;
  let entries = 0;
  const inner = walk(path, (_, entry) => ++entries > MAX_ENTRIES || !entry.isDirectory());
  return [{ path }, ...inner].some((each) => (statsOf(each.path)?.mtimeMs ?? 0) >= since);
}
