// Keeps the record of applied versions true after an undo. The files alone cannot show it: a line that was undone and
// then edited looks like an applied line that was then edited, and the task's version would never be offered again.
import type { FileName } from '../files/file-name.ts';
import type { AppliedVersion } from '../store/worktree-table.ts';

export interface AppliedRecord<Entry extends AppliedVersion> {
  readonly applied: readonly Entry[];
  /** What has been taken back of the last apply. */
  readonly undone?: readonly Entry[];
}

/** `restored` are the files that the undo changed. An undo reverses either the last apply or the undo before it. */
export function followUndo<Entry extends AppliedVersion>(
  { applied, undone = [] }: AppliedRecord<Entry>,
  restored: ReadonlySet<FileName>,
): Required<AppliedRecord<Entry>> {
  const isRestored = ({ name, renamed }: Entry): boolean => restored.has(renamed ?? name);
  const redone = undone.filter(isRestored);
  const latest = new Map(applied.filter(isRestored).map((entry) => [entry.name, entry]));
  for (const { name } of redone) latest.delete(name);
  return {
    applied: [...applied.filter((entry) => latest.get(entry.name) !== entry), ...redone],
    undone: [...undone.filter((entry) => !isRestored(entry)), ...latest.values()],
  };
}
