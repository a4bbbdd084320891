// Lists the files of any folder that git does not ignore, by asking the user's git.
import { once } from 'node:events';
import { existsSync } from 'node:fs';
import { join } from 'node:path';
import { text } from 'node:stream/consumers';
import { causeOf } from '@belay/home';
import { folderRefusals } from '@belay/wire';
import { emptyRepository, findCheckoutRoot, gitEnvironment, SAFE_GIT_FLAGS } from '../paths/repository.ts';
import { belongsTo, excludedEntries, type Homes, realPath } from '../paths/roots.ts';
import { startProcess } from '../processes/start.ts';

const LIST_FILES = [...SAFE_GIT_FLAGS, 'ls-files', '-z', '--cached', '--others', '--exclude-standard'];
/** Git prints nothing until it has walked the whole folder, which can be a whole disk. */
const TIME_LIMIT_MS = 10_000;
/** Git only warns about this, and lists the rest. */
const UNREADABLE_FOLDER = /could not open directory.*/;

/**
 * Yields absolute paths under the real path `folder`, including those in nested repositories, and except what is never
 * part of a workspace (S6). A tracked path may no longer exist, or may have become a folder.
 */
export async function* listUnignored(folder: string, homes: Homes): AsyncGenerator<string> {
  const excluded = excludedEntries(folder, homes);
  for (const name of await askGit(folder, homes)) {
    const path = join(folder, name);
    // A tracked path can lead through a folder that has since been replaced by a link.
    const parent = join(path, '..');
    if (path === folder || realPath(parent) !== parent || excluded.some((entry) => belongsTo(entry, path))) continue;
    if (existsSync(join(path, '.git')) && realPath(path) === path) yield* listUnignored(path, homes);
    else yield path;
  }
}

async function askGit(folder: string, homes: Homes): Promise<Set<string>> {
  const repository = findCheckoutRoot(folder) ? {} : { GIT_DIR: emptyRepository(homes), GIT_WORK_TREE: '.' };
  const env = { ...gitEnvironment({ ...process.env, HOME: homes.userHome }, folder), ...repository };
  const signal = AbortSignal.timeout(TIME_LIMIT_MS);
  const git = startProcess({ program: 'git', args: LIST_FILES, cwd: folder, env }, { signal });
  const [[status], names, errors] = await Promise.all([once(git, 'close'), text(git.stdout), text(git.stderr)]).catch(
    (error: unknown) => {
      throw signal.aborted ? folderRefusals.slowToList(folder) : folderRefusals.noGit(folder, causeOf(error));
    },
  );
  const problem = status === 0 ? UNREADABLE_FOLDER.exec(errors)?.[0] : errors.split('\n')[0];
  if (problem !== undefined) throw folderRefusals.notListed(folder, problem);
  // A nested repository ends in a slash, and a file with a merge conflict is listed once for each side.
  return new Set(names.split(/\/?\0/).slice(0, -1).sort());
}
