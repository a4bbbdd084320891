// Keeps the copies of belay that ssh has brought here from piling up.
import { readdirSync, rmSync, statSync, utimesSync } from 'node:fs';
import { dirname, join } from 'node:path';

const DAY_MS = 24 * 60 * 60 * 1000;
/** By the start of a folder's name. A part is what a copy leaves when the power goes. */
const KEPT_MS: readonly (readonly [string, number])[] = [
  ['belay-', 30 * DAY_MS],
  ['.part-', DAY_MS],
];

/** Marks these scripts' copies as in use, and removes those that have not been for long. */
export function tidyCopies(programs: string, scriptsInUse: readonly string[]): void {
  const now = new Date();
  try {
    for (const name of readdirSync(programs)) {
      const path = join(programs, name);
      const kept = KEPT_MS.find(([start]) => name.startsWith(start))?.[1];
      if (scriptsInUse.some((script) => dirname(script).endsWith(`/${name}`))) utimesSync(path, now, now);
      else if (kept && now.getTime() - statSync(path).mtimeMs > kept) rmSync(path, { recursive: true, force: true });
    }
  } catch {
    // Another bridge is tidying too, or the disk is read-only. Neither is a reason to turn a window away.
  }
}
