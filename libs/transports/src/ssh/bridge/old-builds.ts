// Deletes old builds of belay that were uploaded to this machine over ssh.
import { readdirSync, rmSync, statSync, utimesSync } from 'node:fs';
import { dirname, join } from 'node:path';

const DAY_MS = 24 * 60 * 60 * 1000;
/** How long an unused folder is kept, by name prefix. `.part-` folders are uploads that a power loss interrupted. */
const RETENTION_MS: readonly (readonly [string, number])[] = [
  ['belay-', 30 * DAY_MS],
  ['.part-', DAY_MS],
];

/** Marks the builds of `scriptsInUse` as used, and deletes those that have been unused for too long. */
export function removeOldBuilds(programs: string, scriptsInUse: readonly string[]): void {
  const now = new Date();
  try {
    for (const name of readdirSync(programs)) {
      const path = join(programs, name);
      const retention = RETENTION_MS.find(([start]) => name.startsWith(start))?.[1];
      if (scriptsInUse.some((script) => dirname(script).endsWith(`/${name}`))) utimesSync(path, now, now);
      else if (retention && now.getTime() - statSync(path).mtimeMs > retention)
        rmSync(path, { recursive: true, force: true });
    }
  } catch {
    // Another bridge is cleaning up too, or the disk is read-only. Neither should fail the connection.
  }
}
