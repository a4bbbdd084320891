// Lists a workspace's files and ignored paths, as the user's own git sees them. Nothing is written.
import { existsSync } from 'node:fs';
import { join } from 'node:path';
import { isRebuildable } from '@belay/workspace';
import { createStatReader, decodeName, type FileName, joinName } from '../files/file-name.ts';
import { awaitAll, Git } from '../git/git.ts';
import { MAX_FILES } from '../limits.ts';
import { refusals } from '../refusals.ts';
import type { WorkspaceContext } from '../store/workspace-queue.ts';
import { timeSlice } from '../time-slice.ts';

interface Listing {
  /** The files that are not in `known`. A tracked file is listed even if it has been deleted. */
  readonly files: FileName[];
  /** Ignored files and folders. A folder's contents are not listed. */
  readonly ignored: FileName[];
}

/**
 * Includes the files of submodules and nested repositories, each under its own repository's ignore rules.
 * `known` has the files that have not changed. Each one that is found is deleted from that set.
 */
export async function listFiles(context: WorkspaceContext, known: Promise<Set<FileName>>): Promise<Listing> {
  const { workspace, repo, filter, settings, signal } = context;
  const listing: Listing = { files: [], ignored: [] };
  const stat = createStatReader(workspace);
  const prefixes: FileName[] = [''];
  let count = 0;
  for (const prefix of prefixes) {
    const git = Git.withUserConfig(join(workspace, decodeName(prefix)), settings).with({ signal });
    const { entries, ignored } = await listFolder(git, repo.root, prefix ? [] : filter.gitExcludes);
    count += entries.length;
    if (count > MAX_FILES) throw refusals.tooManyFiles();
    const roots = findIgnoredRoots(ignored, (name) => isRebuildable(joinName(workspace, prefix + name), false));
    for (const name of roots) if (!filter.isOutside(`${prefix}${name}/`)) listing.ignored.push(prefix + name);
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

/** `emptyRepository` has no index. It lets git list a folder that is not in a repository. */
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
  return { entries, ignored };
}

/**
 * Git also lists a folder that is not ignored but contains only ignored files, followed by those files. It is taken
 * whole only if a tool made it, since environments and caches often ignore their contents with a `.gitignore` inside.
 */
function findIgnoredRoots(listed: readonly FileName[], isMadeByTool: (folder: FileName) => boolean): FileName[] {
  const roots: FileName[] = [];
  for (const [at, name] of listed.entries()) {
    const last = roots.at(-1);
    if (last?.endsWith('/') && name.startsWith(last)) continue;
    const isOpened = name.endsWith('/') && listed[at + 1]?.startsWith(name);
    if (!isOpened || isMadeByTool(name.slice(0, -1))) roots.push(name);
  }
  return roots.map((name) => name.replace(/\/$/, ''));
}
