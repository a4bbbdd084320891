// Gives a landed worktree what this machine's clone has and no pack brings: submodules, a policy and included files.
import { copyFile } from 'node:fs/promises';
import { join, relative } from 'node:path';
import type { Environment } from '@belay/home';
import { contains } from '@belay/workspace';
import { createStatReader, encodeName, type FileName, listParents } from '../files/file-name.ts';
import type { PathFilter } from '../files/path-filter.ts';
import type { Worktree } from '../store/worktree-table.ts';
import { checkOutSubmodules, openRepository } from '../worktree/check-out.ts';
import { clearPath } from '../worktree/copy-files.ts';
import { isFile } from '../worktree/copy-settings.ts';
import { copyIncluded } from '../worktree/include-file.ts';

/** `filter` is the clone's. Nothing that has arrived is replaced. Returns warnings. */
export async function fillFromClone(
  { main: from, path: to, subfolder }: Worktree,
  filter: PathFilter,
  settings: Environment,
): Promise<string[]> {
  const warnings: string[] = [];
  const options = {
    ...{ from, to, settings, followsSource: false },
    selectForbidden: (names: readonly FileName[]) => filter.selectForbidden(names),
    warn: (sentence: string) => void warnings.push(sentence),
  };
  const repository = await openRepository(options, '');
  await checkOutSubmodules(repository, options);
  const stat = createStatReader(to);
  const isFree = (name: FileName): boolean =>
    !stat(name) && listParents(name).every((folder) => stat(folder)?.isDirectory() ?? true);
  const policies = filter.policyFiles.filter((path) => contains(from, path) && isFile(path));
  for (const name of policies.map((path) => relative(from, path)).filter((name) => isFree(encodeName(name)))) {
    clearPath(to, encodeName(name));
    await copyFile(join(from, name), join(to, name));
  }
  return [...warnings, ...(await copyIncluded(repository, [...new Set(['', subfolder])], isFree))];
}
