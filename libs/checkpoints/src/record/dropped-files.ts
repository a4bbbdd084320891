// Follows files that a turn's snapshots stopped recording because a command made their folder look rebuildable. Later
// commands can still write there, so /undo would otherwise lose them (W1).
import { isRebuildable } from '@belay/workspace';
import { type Change, isSame } from '../files/change.ts';
import { type FileName, isUnder, joinName } from '../files/file-name.ts';
import { createCurrentReader } from '../files/read-current.ts';
import type { Snapshot } from '../snapshot/snapshot.ts';
import type { WorkspaceContext } from '../store/workspace-queue.ts';

export class DroppedFiles {
  /** Each file's last change, whose `to` is its version now. */
  readonly #latest = new Map<FileName, Change>();

  /** Call this with the files that `after` is the first snapshot to leave out. */
  add({ workspace }: WorkspaceContext, dropped: readonly Change[], after: Snapshot): void {
    if (dropped.length === 0) return;
    const writable = new Set(after.leftOut.filter((name) => isRebuildable(joinName(workspace, name), true)));
    for (const change of dropped) if (isUnder(writable, change.name)) this.#latest.set(change.name, change);
  }

  /** Returns the changes since the last call, to the files that `before` leaves out. */
  takeChanges(context: WorkspaceContext, before: Snapshot): Change[] {
    if (this.#latest.size === 0) return [];
    const leftOut = new Set(before.leftOut);
    const readCurrent = createCurrentReader(context.workspace);
    return [...this.#latest.values()].flatMap((latest) => {
      const { name, to: from } = latest;
      const now = isUnder(leftOut, name) && readCurrent(name);
      if (!now || isSame(from, now.version)) return [];
      if (now.bytes) context.repo.put(now.bytes);
      const change = { ...latest, from, to: now.version };
      this.#latest.set(name, change);
      return change;
    });
  }
}
