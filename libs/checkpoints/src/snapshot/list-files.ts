// Lists a workspace's files and ignored paths, as the user's own git sees them. Nothing is written.
import { existsSync } from 'node:fs';
import { join } from 'node:path';
import { createStatReader, decodeName, type FileName, joinName } from '../files/file-name.ts';
import type { PathFilter } from '../files/path-filter.ts';
import { awaitAll, type Git } from '../git/git.ts';
import { MAX_FILES } from '../limits.ts';
import { refusals } from '../refusals.ts';
import { timeSlice } from '../time-slice.ts';

export interface Listing {
  /** The files that are not in `known`. A tracked file is listed even if it has been deleted. */
  readonly files: FileName[];
  /** Ignored files and folders. A folder's contents are not listed. */
  readonly ignored: FileName[];
}

export interface ListOptions {
  readonly workspace: string;
  readonly git: Git;
  /** The path of a repository with no index, used to list a folder that is not in a repository. */
  readonly emptyRepository: string;
  readonly filter: PathFilter;
  /** Files that have not changed. Each one that is found is deleted from this set. */
  readonly known: Promise<Set<FileName>>;
}

/** Includes the files of submodules and nested repositories, each under its own repository's ignore rules. */
export async function listFiles({ workspace, git, emptyRepository, filter, known }: ListOptions): Promise<Listing> {
  const listing: Listing = { files: [], ignored: [] };
  const stat = createStatReader(workspace);
  const prefixes: FileName[] = [''];
  let count = 0;
  for (const prefix of prefixes) {
    const here = git.with({ cwd: join(workspace, decodeName(prefix)) });
    const { entries, ignored } = await listFolder(here, emptyRepository, prefix ? [] : filter.gitExcludes);
    count += entries.length;
    if (count > MAX_FILES) throw refusals.tooManyFiles();
    for (const name of ignored) if (!filter.isOutside(`${prefix}${name}/`)) listing.ignored.push(prefix + name);
    const unlisted = await known;
    const others = entries.filter((entry) => !filter.isOutside(prefix + entry) && !unlisted.delete(prefix + entry));
    for await (const entry of timeSlice(others)) {
      const name = prefix + entry.replace(/\/$/, '');
      if (!existsSync(joinName(workspace, `${name}/.git`)) || !stat(name)?.isDirectory()) listing.files.push(name);
      // A process cannot be started in a folder whose name is not valid UTF-8.
      else if (decodeName(name).includes('\ufffd')) listing.ignored.push(name);
      else prefixes.push(`${name}/`);
    }
  }
  return listing;
}

interface FolderEntries {
  readonly entries: readonly string[];
  readonly ignored: readonly FileName[];
}

async function listFolder(userGit: Git, emptyRepository: string, excludes: readonly string[]): Promise<FolderEntries> {
  const [inside, ignoredWhole] = await awaitAll([
    userGit.tryRun(['rev-parse', '--is-inside-work-tree']),
    userGit.tryRun(['check-ignore', '.']),
  ]);
  const found = inside === 'true' && ignoredWhole === undefined ? await runLsFiles(userGit, excludes) : undefined;
  // In a submodule that is not checked out, git lists only the submodule itself.
  if (found && found.entries[0] !== './') return found;
  return runLsFiles(userGit.with({ env: { GIT_DIR: emptyRepository, GIT_WORK_TREE: '.' } }), excludes);
}

async function runLsFiles(git: Git, excludes: readonly string[]): Promise<FolderEntries> {
  const others = ['ls-files', '-z', '--others', '--exclude-standard', ...excludes];
  const [entries, ignored] = await awaitAll([
    git.records([...others, '--cached'], MAX_FILES),
    git.records([...others, '--ignored', '--directory']),
  ]);
  // Git also lists a folder that is not ignored but contains only ignored files, followed by those files.
  const isItselfIgnored = (name: FileName, at: number): boolean =>
    !(name.endsWith('/') && ignored[at + 1]?.startsWith(name));
  return { entries, ignored: ignored.filter(isItselfIgnored).map((name) => name.replace(/\/$/, '')) };
}
