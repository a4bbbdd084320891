// Saves a repository's refs before a command may write `.git` (X2).
import { appendFileSync, mkdirSync } from 'node:fs';
import { join } from 'node:path';
import { queryGit, type WorkspaceRoots } from '@belay/workspace';

const NO_REFS = 1;

/** Appends them to `refs.txt` in the conversation's folder. Throws if they cannot be saved. */
export function saveRefs(roots: WorkspaceRoots, command: string): void {
  const { status, stdout } = queryGit(roots.workspace, ['show-ref', '--head'], roots);
  if (status !== 0 && status !== NO_REFS)
    throw new Error("The repository's refs could not be read, so the command did not run.");
  mkdirSync(roots.folder, { recursive: true, mode: 0o700 });
  const heading = `# ${new Date().toISOString()}, before ${JSON.stringify(command.slice(0, 200))}`;
  appendFileSync(join(roots.folder, 'refs.txt'), `${heading}\n${stdout}\n`, { mode: 0o600, flush: true });
}
