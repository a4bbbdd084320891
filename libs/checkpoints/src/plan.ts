// What a restore would change, and what it must leave. It only ever overwrites or deletes what has been recorded.
import { readdirSync } from 'node:fs';
import { paced } from './bounds.ts';
import type { Checkpoint } from './catalogue.ts';
import { foldersOf, isUnder, type Name, pathOf, statsWithin } from './names.ts';
import type { Change } from './shadow.ts';
import type { Site, Snapshot } from './snapshot.ts';

export interface Goal {
  readonly checkpoint: Checkpoint;
  readonly snapshot: Snapshot;
  /** The checkpoints after it. */
  readonly later: readonly Checkpoint[];
  /** All of the workspace, or only the files that the checkpoint's turn changed. */
  readonly scope: 'workspace' | 'turn';
}

export interface Plan {
  readonly changes: readonly Change[];
  /** Left as they are, because one side was never recorded. */
  readonly spared: readonly Name[];
}

export async function planRestore(site: Site, { checkpoint, snapshot, scope }: Goal, now: Snapshot): Promise<Plan> {
  const { before, after } = checkpoint;
  const turns = scope === 'turn' && after ? namesIn(await site.shadow.changes(before, after)) : undefined;
  const all = (await permittedChanges(site, now.tree, before)).filter(({ name }) => turns?.has(name) ?? true);
  const leftOutThen = new Set(snapshot.leftOut);
  const going = namesIn(all.filter(({ name, to }) => !to && !isUnder(leftOutThen, name)));
  const isFree = roomAfter(site.workspace, going);
  const [changes, spared]: [Change[], Name[]] = [[], []];
  for await (const change of paced(all, site.signal)) {
    const { name, from, to } = change;
    if (to ? from || isFree(name) : going.has(name)) changes.push(change);
    else spared.push(name);
  }
  return { changes, spared };
}

/** The policy may have become stricter since a tree was recorded. */
export async function permittedChanges({ shadow, bounds, signal }: Site, from: string, to: string): Promise<Change[]> {
  const permitted: Change[] = [];
  for await (const change of paced(await shadow.changes(from, to), signal)) {
    if (!bounds.isBeyond(change.name) && !bounds.forbids(change.name)) permitted.push(change);
  }
  return permitted;
}

/** What has changed since the goal's checkpoint while none of the conversation's turns was at work. */
export async function editedBetweenTurns({ shadow }: Site, goal: Goal, now: Snapshot): Promise<Set<Name>> {
  const edited = new Set<Name>();
  for (const [at, { before, after }] of [goal.checkpoint, ...goal.later].entries()) {
    const [from, to] = [after ?? before, goal.later[at]?.before ?? now.tree];
    if (from !== to) for (const { name } of await shadow.changes(from, to)) edited.add(name);
  }
  return edited;
}

const namesIn = (changes: readonly Change[]): Set<Name> => new Set(changes.map(({ name }) => name));

/** Whether a file can be made, once those that are `going` have gone, with nothing else lost. */
function roomAfter(workspace: string, going: ReadonlySet<Name>): (name: Name) => boolean {
  const stat = statsWithin(workspace);
  const folded = new Map([...going].map((name) => [name.toLowerCase(), name]));
  // Where a disk ignores case, one file answers to several names.
  const goes = (name: Name): boolean =>
    going.has(name) || stat(folded.get(name.toLowerCase()) ?? '.')?.ino === stat(name)?.ino;
  const empties = (name: Name): boolean =>
    stat(name)?.isDirectory()
      ? readdirSync(pathOf(workspace, name), 'latin1').every((entry) => empties(`${name}/${entry}`))
      : goes(name);
  return (name) => {
    const obstacle = foldersOf(name).find((folder) => stat(folder)?.isDirectory() === false);
    return obstacle === undefined ? !stat(name) || empties(name) : goes(obstacle);
  };
}
