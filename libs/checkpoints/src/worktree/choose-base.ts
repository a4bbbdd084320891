// Chooses the version from which a file's next merge starts. That is normally the version that was last applied, but
// the user may have taken it back since, with /undo or with git, and it then has to be applied again.
import { isSame, type Version } from '../files/change.ts';
import { mergeVersions } from '../restore/revert.ts';
import type { SnapshotRepo } from '../store/snapshot-repo.ts';
import type { AppliedVersion } from '../store/worktree-table.ts';

/** Whether the main checkout's file is just as the last apply left it, and the task has not changed it since. */
export function isSettled(
  last: AppliedVersion | undefined,
  ours: Version | undefined,
  theirs: Version | undefined,
): boolean {
  return last !== undefined && isSame(last.version, theirs) && isSame(last.merged ?? last.version, ours);
}

/** `ours` is the file as the main checkout has it now. */
export async function chooseBase(
  repo: SnapshotRepo,
  start: Version | undefined,
  applied: readonly AppliedVersion[],
  ours: Version | undefined,
): Promise<Version | undefined> {
  const versions = [start, ...applied.map(({ version }) => version)];
  const same = versions.findLastIndex(
    (version, at) => isSame(ours, version) || (at < applied.length && isSame(ours, applied[at]?.replaced)),
  );
  // The apply that was taken back may itself have followed one that was, so its base is found in the same way.
  if (same > 0 && !isSame(ours, versions[same])) return chooseBase(repo, start, applied.slice(0, same), ours);
  if (same >= 0) return versions[same];
  const latest = versions.at(-1);
  for (const earlier of versions.slice(0, -1)) {
    // If reverting to this version would change nothing, the main checkout has none of the changes since.
    const reverted = await mergeVersions(repo, ours, latest, earlier);
    if (reverted && isSame(reverted, ours)) return earlier;
  }
  return latest;
}
