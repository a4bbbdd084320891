// A step records what one call changed, and is stored as JSON. /undo reverts a turn's steps and nothing else (W2).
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
  /** Unrecorded paths that the call deleted. */
  readonly lost?: readonly Name[];
  /** Files that the call moved here from an unrecorded path, so these are the only copies. */
  readonly movedIn?: readonly Name[];
  /** Unrecorded folders that changed. A file that the call appeared to create may have been moved from one. */
  readonly touched?: readonly Name[];
  readonly headBefore?: Head;
  readonly headAfter?: Head;
  /** True if the step was not recorded right after the call, so it may include the user's changes too. */
  readonly late?: boolean;
}

/** A step whose changes have not been computed yet. Only turns in the first format have a `closed` snapshot. */
export interface PendingStep {
  readonly opened: Snapshot;
  readonly closed?: Snapshot | null;
}

export const isPending = (step: Step | PendingStep): step is PendingStep => 'opened' in step;

export const changesOf = (steps: readonly (Step | PendingStep)[]): Change[] =>
  steps.flatMap((step) => (isPending(step) ? [] : step.changes));

export const isEmpty = ({ changes, lost = [] }: Step): boolean => changes.length + lost.length === 0;

/** Builds the step for a write that a file tool is about to make. */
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
