// A step is what one call changed. A turn's steps are all that /undo takes back (W2).
import { lstatSync } from 'node:fs';
import { relative } from 'node:path';
import type { FileWrite } from '@belay/agent';
import { contains, ignoredRoot } from '@belay/workspace';
import { type Change, FILE, folderWith } from './change.ts';
import { type Head, headOf } from './head.ts';
import { foldersOf, type Name, nameOf, statOf } from './names.ts';
import { fileVersion } from './present.ts';
import type { Site } from './sites.ts';
import type { Snapshot } from './snapshot.ts';

export interface Step {
  readonly changes: readonly Change[];
  /** What it deleted that had not been recorded. */
  readonly lost?: readonly Name[];
  /** Files that it moved here from where nothing is recorded, so that these are the only copies. */
  readonly movedIn?: readonly Name[];
  /** Unrecorded folders that changed, from which it may have taken a file that it made. */
  readonly touched?: readonly Name[];
  readonly headBefore?: Head;
  readonly headAfter?: Head;
  /** It was not recorded as the call ended, so it may hold the person's changes too. */
  readonly late?: boolean;
}

/** A step whose changes have yet to be worked out. It has no `closed` while its call runs. */
export interface PendingStep {
  readonly opened: Snapshot;
  readonly closed?: Snapshot | null;
}

export const changesOf = (steps: readonly Step[]): Change[] => steps.flatMap(({ changes }) => changes);

export const isEmpty = ({ changes, lost = [] }: Step): boolean => changes.length + lost.length === 0;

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
