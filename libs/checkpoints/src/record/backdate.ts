// An outside agent that goes on by itself may write before its turn has a snapshot. This works out the one it missed.
import type { Stats } from 'node:fs';
import { relative } from 'node:path';
import type { AnnouncedEdit, UnrecordedWork } from '@belay/agent';
import { asFile, type Change, isFolder, isSame } from '../files/change.ts';
import { createStatReader, encodeName, type FileName, listParents, statName } from '../files/file-name.ts';
import { TICK_MS } from '../files/timestamps.ts';
import { compareSnapshots, dropLeftOut } from '../snapshot/compare.ts';
import type { RecordedFiles } from '../snapshot/file-index.ts';
import type { Snapshot } from '../snapshot/snapshot.ts';
import type { WorkspaceContext } from '../store/workspace-queue.ts';

export interface Backdated {
  readonly before: Snapshot;
  /** No file that the agent has created is older than this. */
  readonly began: number;
  /** Files with other changes. These may be the agent's too, since its reports can arrive late by any amount. */
  readonly unattributed?: readonly FileName[];
}

/** Returns `now` with the agent's files as they were in `earlier`. Whatever else differs is left as it is (W2). */
export async function backdate(
  context: WorkspaceContext,
  earlier: Snapshot,
  now: Snapshot,
  { since, paths, edits = [] }: UnrecordedWork,
): Promise<Backdated> {
  const { workspace } = context;
  const stat = createStatReader(workspace);
  const toName = (path: string): FileName => encodeName(relative(workspace, path));
  const named = new Set(paths.map(toName));
  const editsByName = Map.groupBy(edits, ({ path }) => toName(path));
  const findFolder = (name: FileName): Stats | undefined =>
    listParents(name).map(stat).findLast(Boolean) ?? statName(workspace, '.');
  const changedAt = ({ name, to }: Change): number =>
    (isFolder(to) ? stat(name)?.birthtimeMs : (stat(name) ?? findFolder(name))?.ctimeMs) ?? 0;

  const all = dropLeftOut(await compareSnapshots(context, earlier, now), earlier, now);
  const changes: Change[] = [];
  for (const change of all) {
    const own = editsByName.get(change.name) ?? [];
    if (named.has(change.name) || changedAt(change) >= Math.min(since, own[0]?.since ?? since))
      changes.push(await narrowToEdits(context, change, own));
  }
  const births = changes.flatMap(({ name, from }) => (!from && named.has(name) && stat(name)?.birthtimeMs) || []);
  const [ignored, others] = [changes.filter((each) => each.ignored), changes.filter((each) => !each.ignored)];
  const names = new Set(changes.map(({ name }) => name));
  const before: Snapshot = {
    ...(await revert(context, now, others)),
    ignored: now.ignored && (await revert(context, now.ignored, ignored)),
    folders: now.folders && [
      ...now.folders.filter(([name]) => !names.has(name)),
      ...(earlier.folders ?? []).filter(([name]) => names.has(name)),
    ],
  };
  const starts = new Map(changes.map(({ name, from }) => [name, from]));
  const unattributed = all
    .filter(({ name, from, to }) => asFile(from ?? to) && !(starts.has(name) && isSame(starts.get(name), from)))
    .map(({ name }) => name);
  // File times come from a coarser clock, so a file that is created next can look a tick older than this moment.
  const began = Math.floor(Math.min(since, edits[0]?.since ?? since, Date.now() - TICK_MS, ...births));
  return { before, began, unattributed };
}

/** Starts the change from the file without the agent's edits, so that the user's edits to the same file are kept. */
async function narrowToEdits(
  { repo }: WorkspaceContext,
  change: Change,
  edits: readonly AnnouncedEdit[],
): Promise<Change> {
  const now = asFile(change.to);
  if (!now || edits.length === 0) return change;
  let bytes = await repo.readBlob(now.hash);
  for (const { oldText, newText } of edits.toReversed()) {
    if (oldText === undefined) return change;
    const at = bytes.indexOf(newText);
    const isNotMade = bytes.includes(oldText) && (at < 0 || oldText.includes(newText));
    if (isNotMade) continue;
    if (at < 0 || at !== bytes.lastIndexOf(newText)) return change;
    bytes = Buffer.concat([
      bytes.subarray(0, at),
      Buffer.from(oldText),
      bytes.subarray(at + Buffer.byteLength(newText)),
    ]);
  }
  return { ...change, from: { ...now, hash: repo.put(bytes) } };
}

async function revert<Files extends RecordedFiles>(
  { repo }: WorkspaceContext,
  files: Files,
  changes: readonly Change[],
): Promise<Files> {
  if (changes.length === 0) return files;
  const versions = changes.map(({ name, from }) => [name, asFile(from)] as const);
  const modes = new Map(files.modes);
  for (const [name, version] of versions) {
    if (version?.permissions === undefined) modes.delete(name);
    else modes.set(name, version.permissions);
  }
  return { ...files, tree: await repo.amendTree(files.tree, versions), modes: [...modes] };
}
