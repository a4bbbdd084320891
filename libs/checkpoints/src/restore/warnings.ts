// The warnings in the question that comes before an undo or a restore.
import { asFile, isUnrecorded } from '../files/change.ts';
import type { FileName } from '../files/file-name.ts';
import { formatNames } from '../format.ts';
import { describeHead, isSwitch } from '../git/head.ts';
import type { SkipReason } from './plan.ts';
import type { PlannedRestore } from './target.ts';

const SKIP_MESSAGES: Readonly<Record<SkipReason, (names: string) => string>> = {
  overlapping: (names) => `Your own edits overlap the turn's, so what they touch stays as it is: ${names}.`,
  unrecorded: (names) => `These were ignored or not recorded, so they stay as they are: ${names}.`,
  expired: (names) => `The earlier versions of ignored files have expired, so these stay: ${names}.`,
  'only copy': (names) => `These were moved and cannot be moved back, so they stay: ${names}.`,
  unreported: (names) => `The agent did not report changing these, so they stay: ${names}. /undo FILE reverts one.`,
  database: (names) => `A database can only be restored whole, so these stay: ${names}.`,
};

/** Describes what will not be restored. */
export function describeExceptions({ plan: { skipped, unattributed = [] }, turns }: PlannedRestore): string[] {
  const byReason = Map.groupBy([...skipped.keys()].sort(), (name: FileName) => skipped.get(name) ?? 'unrecorded');
  const lost = turns.flatMap(({ steps }) => steps.flatMap((step) => step.lost ?? []));
  const isPartial = turns.some(({ checkpoint }) => !checkpoint.before && checkpoint.expired !== 'all');
  return [
    ...[...byReason].map(([reason, names]) => SKIP_MESSAGES[reason](formatNames(names))),
    unattributed.length > 0 &&
      `Changes from before the agent was heard from may be yours or the agent's, so they stay: ${formatNames(unattributed)}.`,
    lost.length > 0 && `These were deleted but never recorded, so they cannot come back: ${formatNames(lost)}.`,
    isPartial && 'The workspace could not be recorded, so what commands changed may stay.',
  ].filter((sentence) => sentence !== false);
}

/** Describes the effects that the user may not expect. */
export function describeSideEffects({ plan, turns, heads }: PlannedRestore, isShared: boolean): string[] {
  const { changes, edited } = plan;
  const [then, now] = heads.map(describeHead);
  const isLate = turns.some(({ steps }) => steps.some(({ late }) => late));
  const touched = [...new Set(turns.flatMap(({ steps }) => steps.flatMap((step) => step.touched ?? [])))];
  const hadJob = turns.some(({ steps }) => steps.some(({ job }) => job));
  const others = hadJob ? 'what a job or you did' : 'edits made outside this conversation';
  const large = changes.filter(({ from }) => isUnrecorded(from)).map(({ name }) => name);
  const doubted = new Set(
    turns.flatMap(({ steps }) => steps.flatMap((step) => [step.unsure ?? [], step.unreported ?? []].flat())),
  );
  const unsure = changes.filter(({ name, from }) => asFile(from) && doubted.has(name)).map(({ name }) => name);
  return [
    isSwitch(...heads) && `These files are from ${then}, and the workspace stays on ${now}.`,
    edited.length > 0 && `This also takes back ${others} to ${formatNames(edited)}.`,
    unsure.length > 0 &&
      `The agent's edits do not account for all of this, so it may include your own edits: ${formatNames(unsure)}. ` +
        'A second /undo brings them back.',
    isShared && 'Another conversation was working here too, and some of this may be its work.',
    isLate && "This was not recorded call by call, so some of it may be your own work, or another branch's.",
    touched.length > 0 &&
      `The turn also changed ${formatNames(touched)}, which is not recorded: ` +
        'check that no file to be deleted came from there.',
    large.length > 0 &&
      `These are too large or unreadable to save first, so they are replaced for good: ${formatNames(large)}.`,
  ].filter((sentence) => sentence !== false);
}
