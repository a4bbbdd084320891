// The store that a checkout on this device has for what is applied to it from other machines.
import { existsSync, readdirSync, readFileSync, rmSync, statSync } from 'node:fs';
import { join } from 'node:path';
import { type Environment, replaceFile, takeLock } from '@belay/home';
import { blobHash } from '../files/change.ts';
import { DAY_MS } from '../limits.ts';
import { SnapshotRepo } from '../store/snapshot-repo.ts';
import { toFolderName } from '../store/workspace-queue.ts';
import type { AppliedVersion } from '../store/worktree-table.ts';
import { AppliedLog } from './applied-log.ts';

const KEPT_DAYS = 30;

export const appliedStorePath = (belayHome: string, checkout: string): string =>
  join(belayHome, 'applied', toFolderName(checkout));

/** Call this with the store's lock. The file's time says when the store was last used. */
export const markUsed = (root: string, checkout: string): void => replaceFile(join(root, 'checkout'), checkout);

/** Deletes each store whose checkout is gone, that has long been unused, or whose last conversation is `removed`. */
export function sweepAppliedStores(belayHome: string, now: number, removed?: string): void {
  const folder = join(belayHome, 'applied');
  for (const name of existsSync(folder) ? readdirSync(folder) : []) {
    const [root, mark] = [join(folder, name), join(folder, name, 'checkout')];
    if (!existsSync(mark)) continue;
    const isStale = !existsSync(readFileSync(mark, 'utf8')) || now - statSync(mark).mtimeMs > KEPT_DAYS * DAY_MS;
    const lock = (isStale || removed) && takeLock(join(root, 'lock'));
    if (!lock) continue;
    try {
      if (isStale || (removed && new AppliedLog(join(root, 'conversations')).forget(removed)))
        rmSync(root, { recursive: true, force: true });
    } finally {
      lock.release();
    }
  }
}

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
