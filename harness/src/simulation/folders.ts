// The real folders that simulated conversations work in. They are empty, because the engine searches one for secrets.
import { mkdirSync, realpathSync } from 'node:fs';
import { tmpdir, userInfo } from 'node:os';
import { join } from 'node:path';

function makeEmptyFolder(name: string): string {
  const path = join(realpathSync(tmpdir()), `belay-simulation-${userInfo().uid}`, name);
  mkdirSync(path, { recursive: true });
  return path;
}

export const WINDOWS_FOLDER: string = makeEmptyFolder('windows');
/** Tasks have a folder of their own, so that the windows' conversation stays the latest in theirs. */
export const TASK_FOLDER: string = makeEmptyFolder('tasks');
/** Holds the homes of engines that move conversations, while a seed runs. */
export const HOMES_FOLDER: string = makeEmptyFolder('homes');
