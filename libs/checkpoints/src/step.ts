// A step is what one call changed. A turn's steps are all that /undo takes back (W2).
import { lstatSync } from 'node:fs';
import { relative } from 'node:path';
import { contains, type FileWrite } from '@belay/agent';
import { ignoredRoot } from '@belay/agent/workspace';
import { type Change, FILE, fileOf, folderWith, isSame } from './change.ts';
import { changesBetween } from './compare.ts';
import { type Head, headOf } from './head.ts';
import { foldersOf, isUnder, type Name, nameOf, statOf, statsWithin } from './names.ts';
import { fileVersion, presentIn } from './present.ts';
import type { Site } from './sites.ts';
import type { Snapshot } from './snapshot.ts';

export interface Step {
  readonly changes: readonly Change[];
  /** What it deleted that had not been recorded. */
  readonly lost?: readonly Name[];
  /** Files that it moved here from where nothing is recorded, so that these are the only copies. */
  readonly movedIn?: readonly Name[];
  readonly headBefore?: Head;
  readonly headAfter?: Head;
  /** Its end was not recorded at the time, so it may hold the person's changes too. */
  readonly late?: boolean;
}

/** A step whose changes have yet to be worked out. It has no `closed` while its call runs. */
export interface PendingStep {
  readonly opened: Snapshot;
  readonly closed?: Snapshot | null;
}

export const isEmpty = ({ changes, lost = [] }: Step): boolean => changes.length + lost.length === 0;

/** Of a command. `after` must be the workspace as it is now, and `began` is when the turn's checkpoint was. */
export async function commandStep(site: Site, before: Snapshot, after: Snapshot, began: number): Promise<Step> {
  if (before === after) return { changes: [] };
  const [unseenBefore, unseenAfter] = [new Set(before.leftOut), new Set(after.leftOut)];
  const [present, stat] = [presentIn(site.workspace), statsWithin(site.workspace)];
  const changes = (await changesBetween(site, before, after)).flatMap((change) => {
    if (!change.from && isUnder(unseenBefore, change.name)) return [];
    if (change.to || !isUnder(unseenAfter, change.name)) return change;
    // It has gone out of view, as in a folder that has grown too large, and may or may not have changed.
    const now = site.bounds.forbids(change.name) ? undefined : present(change.name);
    if (!now || isSame(change.from, now.version)) return [];
    if (now.bytes) site.shadow.put(now.bytes);
    return { ...change, to: now.version };
  });
  const isGone = (name: Name): boolean => !isUnder(unseenAfter, name) && !stat(name);
  const lost = before.leftOut.filter(isGone);
  return { changes, lost, movedIn: movedIn(site, changes, began), headBefore: before.head, headAfter: after.head };
}

/** Of a file tool, which is about to write. */
export async function writeStep(site: Site, { path, before, after }: FileWrite): Promise<Step> {
  const { workspace, shadow, bounds } = site;
  const name = nameOf(relative(workspace, path));
  const isInside = contains(workspace, path) && !bounds.isBeyond(name) && !/(^|\/)\.git(\/|$)/i.test(name);
  const ignored = !isInside || ignoredRoot(path, workspace, bounds.place) !== undefined;
  const made = foldersOf(name).filter((folder) => !statOf(workspace, folder));
  const folders = made.map((folder) => ({ name: folder, from: undefined, to: folderWith(), ignored }));
  const from = before && fileVersion(shadow.put(before), lstatSync(path).mode);
  const to = { mode: FILE, ...from, hash: shadow.put(after) };
  const head = await headOf(site);
  return { changes: [...folders, { name, from, to, ignored }], headBefore: head, headAfter: head };
}

/** The new files that are older than the turn, unless as many recorded ones have gone and could have become them. */
function movedIn({ workspace }: Site, changes: readonly Change[], began: number): Name[] {
  const [gone, come] = (['from', 'to'] as const).map((side) => new Set(changes.map((change) => change[side]?.hash)));
  const stat = statsWithin(workspace);
  const older = changes.filter(({ name, from, to }) => {
    const stats = fileOf(to) && !fileOf(from) && !gone?.has(to?.hash) ? stat(name) : undefined;
    return stats?.nlink === 1 && stats.birthtimeMs > 0 && stats.birthtimeMs < began;
  });
  const deleted = changes.filter(({ from, to }) => fileOf(from) && !fileOf(to) && !come?.has(from?.hash));
  return older.length > deleted.length ? older.map(({ name }) => name) : [];
}
