// Plans what an undo or a restore changes and what it skips. It only overwrites or deletes what has been recorded.
import { readdirSync } from 'node:fs';
import { MAX_FILE_MIB } from '@belay/workspace';
import type { Checkpoint } from './catalogue.ts';
import { type Change, fileOf, historiesOf, inOrder, isFolder, isSame, isUnrecorded } from './change.ts';
import { changesBetween, permitted } from './compare.ts';
import { databaseOf, filesOfDatabase } from './databases.ts';
import { MIB } from './limits.ts';
import { foldersOf, isUnder, type Name, pathOf, statsWithin } from './names.ts';
import { EMPTY_FILE } from './objects.ts';
import { paced } from './paced.ts';
import type { Site } from './sites.ts';
import { type Snapshot, withoutIgnored } from './snapshot.ts';
import { changesOf, type Step } from './step.ts';
import { unwind } from './unwind.ts';

/** Why a path is left as it is. */
export type Reason = 'overlapping' | 'unrecorded' | 'expired' | 'only copy' | 'database';

export interface Plan {
  readonly changes: readonly Change[];
  readonly spared: ReadonlyMap<Name, Reason>;
  /** Files in which a restore also reverts changes that none of the conversation's calls made. */
  readonly edited: readonly Name[];
}

/** A turn that is to be reverted. */
export interface Past {
  readonly checkpoint: Checkpoint;
  readonly steps: readonly Step[];
}

export const madeIn = ({ steps }: Past): Change[] => changesOf(steps);

type Spared = readonly [Change, Reason];

/** Reverts what these turns' calls changed, and nothing else. */
export async function planUndo(site: Site, turns: readonly Past[]): Promise<Plan> {
  const { changes, spared } = await takeBack(site, turns, () => true);
  return { ...(await feasible(site, changes, spared, turns)), edited: [] };
}

/** Restores everything in the checkpoint. In an ignored file, only the changes that calls have made are reverted. */
export async function planRestore(site: Site, goal: Snapshot, now: Snapshot, since: readonly Past[]): Promise<Plan> {
  const recorded = withoutIgnored(now);
  const unseen = new Set([...goal.leftOut, ...recorded.leftOut]);
  const made = historiesOf(since.flatMap(madeIn));
  const isApart = (name: Name): boolean =>
    isUnder(unseen, name) || (made.get(name)?.some(({ ignored }) => ignored) ?? false);
  const all = (await changesBetween(site, recorded, goal)).filter(({ name }) => !site.bounds.isBeyond(name));
  const [allowed, apart] = [await permitted(site, all), await takeBack(site, since, isApart)];
  const changes = allowed.filter(({ name }) => !isApart(name));
  const unrecorded = allowed.filter(({ name }) => isApart(name) && !made.has(name));
  const spared = [...apart.spared, ...unrecorded.map((change): Spared => [change, 'unrecorded'])];
  const plan = await feasible(site, [...changes, ...apart.changes], spared, since);
  const isCalls = ({ name, from, to }: Change): boolean => {
    const [only, ...more] = made.get(name) ?? [];
    return isApart(name) || (only !== undefined && more.length === 0 && isSame(only.from, to) && isSame(only.to, from));
  };
  const edited = plan.changes.filter((change) => fileOf(change.from ?? change.to) && !isCalls(change));
  return { ...plan, edited: edited.map(({ name }) => name) };
}

async function takeBack(
  site: Site,
  turns: readonly Past[],
  isWanted: (name: Name) => boolean,
): Promise<{ changes: Change[]; spared: Spared[] }> {
  const made = await permitted(
    site,
    turns.flatMap(madeIn).filter(({ name }) => isWanted(name)),
  );
  const expired = turns.flatMap((turn) =>
    turn.checkpoint.expired ? madeIn(turn).filter(({ ignored }) => ignored) : [],
  );
  const gone = new Set(expired.map(({ name }) => name));
  const { changes, overlapping } = await unwind(
    site,
    made.filter(({ name }) => !gone.has(name)),
  );
  const spared = [
    ...overlapping.map((change): Spared => [change, 'overlapping']),
    ...expired.map((change): Spared => [change, 'expired']),
  ];
  return { changes, spared };
}

/** Skips each change that would lose data, or that is blocked, because of the paths that stay as they are. */
async function feasible(
  site: Site,
  wanted: readonly Change[],
  known: readonly Spared[],
  turns: readonly Past[],
): Promise<Omit<Plan, 'edited'>> {
  const spared = new Map<Name, Reason>();
  const needed = new Set<string | undefined>();
  // The user does not need to be told about a skipped folder.
  const spare = (name: Name, reason: Reason, ...versions: Change['to'][]): void => {
    if (versions.some(fileOf)) spared.set(name, reason);
  };
  for (const [{ name, from, to }, reason] of known) {
    spare(name, reason, from, to);
    needed.add(fileOf(from)?.hash);
  }
  const movedIn = new Set(turns.flatMap(({ steps }) => steps.flatMap((step) => step.movedIn ?? [])));
  const isTorn = tornDatabases(site, wanted, turns.at(-1)?.checkpoint.ended ?? Number.POSITIVE_INFINITY);

  // Repeat until nothing more is skipped. A skipped file may block another change, and a file that was to be deleted
  // may be the only copy of one that can no longer be restored.
  let changes = inOrder(wanted);
  for (let count = -1; count !== changes.length; ) {
    count = changes.length;
    const hasRoom = roomAfter(site.workspace, changes);
    const staying = new Set([...spared.keys()].map(databaseOf));
    const reasonFor = (change: Change): Reason | undefined => {
      const { name, from, to } = change;
      // A file that has grown too large to record may be replaced by its recorded version, but is never deleted.
      if (isUnrecorded(to) || (isUnrecorded(from) && !fileOf(to))) return 'unrecorded';
      const deleted = fileOf(to) ? undefined : fileOf(from)?.hash;
      if (deleted && deleted !== EMPTY_FILE && (movedIn.has(name) || needed.has(deleted))) return 'only copy';
      if (isTorn(name) || (!spared.has(name) && staying.has(databaseOf(name)))) return 'database';
      return hasRoom(change) ? undefined : 'unrecorded';
    };
    const kept: Change[] = [];
    for await (const change of paced(changes, site.signal)) {
      const reason = reasonFor(change);
      if (!reason) kept.push(change);
      else {
        spare(change.name, reason, change.from, change.to);
        needed.add(fileOf(change.to)?.hash);
      }
    }
    changes = kept;
  }
  return { changes, spared };
}

/** Returns a test of whether a file belongs to a database whose other files would not be restored with it. */
function tornDatabases({ workspace }: Site, changes: readonly Change[], ended: number): (name: Name) => boolean {
  const stat = statsWithin(workspace);
  const names = new Set(changes.map(({ name }) => name));
  // A main file that is too large to record may have been modified during the turn.
  const isLeftBehind = (file: Name): boolean => {
    const stats = names.has(file) ? undefined : stat(file);
    return stats?.isFile() === true && (stats.mtimeMs > ended || stats.size > MAX_FILE_MIB * MIB);
  };
  const torn = new Set([...names].filter((name) => filesOfDatabase(name).some(isLeftBehind)));
  return (name) => torn.has(name);
}

/** Returns a test of whether a change can be made, along with the others, without removing anything else. */
function roomAfter(workspace: string, changes: readonly Change[]): (change: Change) => boolean {
  const stat = statsWithin(workspace);
  const leaves = ({ from, to }: Change): boolean => from !== undefined && (!to || isFolder(from) !== isFolder(to));
  const going = new Set(changes.filter(leaves).map(({ name }) => name));
  const folded = new Map([...going].map((name) => [name.toLowerCase(), name]));
  // On a case-insensitive disk, several names can refer to one file.
  const goes = (name: Name): boolean =>
    going.has(name) || stat(folded.get(name.toLowerCase()) ?? '.')?.ino === stat(name)?.ino;
  const empties = (name: Name): boolean =>
    goes(name) &&
    (!stat(name)?.isDirectory() ||
      readdirSync(pathOf(workspace, name), 'latin1').every((entry) => empties(`${name}/${entry}`)));
  return (change) => {
    const { name, from } = change;
    if (from) return !(isFolder(from) && leaves(change)) || empties(name);
    const obstacle = foldersOf(name).find((folder) => stat(folder)?.isDirectory() === false);
    return obstacle === undefined ? !stat(name) || empties(name) : goes(obstacle);
  };
}
