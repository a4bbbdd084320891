// The store that a checkout on this device has for what is applied to it from other machines.
import { existsSync } from 'node:fs';
import { join } from 'node:path';
import { type Environment, takeLock } from '@belay/home';
import { blobHash } from '../files/change.ts';
import { SnapshotRepo } from '../store/snapshot-repo.ts';
import { toFolderName } from '../store/workspace-queue.ts';
import type { AppliedVersion } from '../store/worktree-table.ts';
import { AppliedLog } from './applied-log.ts';

export const appliedStorePath = (belayHome: string, checkout: string): string =>
  join(belayHome, 'applied', toFolderName(checkout));

/** For a conversation that moves here: returns what it has already given the checkout, and copies that to `repo`. */
export async function copyApplied(
  belayHome: string,
  checkout: string,
  conversation: string,
  repo: SnapshotRepo,
  settings: Environment,
): Promise<AppliedVersion[]> {
  const root = appliedStorePath(belayHome, checkout);
  const lock = existsSync(root) && takeLock(join(root, 'lock'));
  if (!lock) return [];
  try {
    const applied = new AppliedLog(join(root, 'conversations')).read(conversation).map(({ start, ...given }) => given);
    const hashes = applied.flatMap(({ version }) => blobHash(version) ?? []);
    await new SnapshotRepo(join(root, toFolderName(checkout)), checkout, settings).copyTo(repo, hashes);
    return applied;
  } finally {
    lock.release();
  }
}
