// Lists a workspace's files and ignored paths, as the user's own git sees them. Nothing is written.
import { existsSync } from 'node:fs';
import { join } from 'node:path';
import type { Bounds } from './bounds.ts';
import { type Git, together } from './git.ts';
import { MAX_FILES } from './limits.ts';
import { type Name, pathOf, statsWithin, textOf } from './names.ts';
import { paced } from './paced.ts';
import { refusals } from './refusals.ts';

export interface Listing {
  /** The files that are not in `known`. A tracked file is listed even if it has been deleted. */
  readonly files: Name[];
  /** Ignored files and folders. A folder's contents are not listed. */
  readonly ignored: Name[];
}

export interface Lister {
  readonly workspace: string;
  readonly git: Git;
  /** The path of a repository with no index, used to list a folder that is not in a repository. */
  readonly empty: string;
  readonly bounds: Bounds;
  /** Files that have not changed. Each one that is found is deleted from this set. */
  readonly known: Promise<Set<Name>>;
}

/** Includes the files of submodules and nested repositories, each under its own repository's ignore rules. */
export async function list({ workspace, git, empty, bounds, known }: Lister): Promise<Listing> {
  const listing: Listing = { files: [], ignored: [] };
  const stat = statsWithin(workspace);
  const prefixes: Name[] = [''];
  let count = 0;
  for (const prefix of prefixes) {
    const here = git.with({ cwd: join(workspace, textOf(prefix)) });
    const { entries, ignored } = await listFolder(here, empty, prefix ? [] : bounds.excludes);
    count += entries.length;
    if (count > MAX_FILES) throw refusals.tooManyFiles();
    for (const name of ignored) if (!bounds.isBeyond(`${prefix}${name}/`)) listing.ignored.push(prefix + name);
    const unlisted = await known;
    const others = entries.filter((entry) => !bounds.isBeyond(prefix + entry) && !unlisted.delete(prefix + entry));
    for await (const entry of paced(others)) {
      const name = prefix + entry.replace(/\/$/, '');
      if (!existsSync(pathOf(workspace, `${name}/.git`)) || !stat(name)?.isDirectory()) listing.files.push(name);
      // A process cannot be started in a folder whose name is not valid UTF-8.
      else if (textOf(name).includes('\ufffd')) listing.ignored.push(name);
      else prefixes.push(`${name}/`);
    }
  }
  return listing;
}

interface Found {
  readonly entries: readonly string[];
  readonly ignored: readonly Name[];
}

async function listFolder(theirs: Git, empty: string, excludes: readonly string[]): Promise<Found> {
  const [inside, ignoredWhole] = await together([
    theirs.attempt(['rev-parse', '--is-inside-work-tree']),
    theirs.attempt(['check-ignore', '.']),
  ]);
  const found = inside === 'true' && ignoredWhole === undefined ? await ask(theirs, excludes) : undefined;
  // In a submodule that is not checked out, git lists only the submodule itself.
  if (found && found.entries[0] !== './') return found;
  return ask(theirs.with({ env: { GIT_DIR: empty, GIT_WORK_TREE: '.' } }), excludes);
}

async function ask(git: Git, excludes: readonly string[]): Promise<Found> {
  const others = ['ls-files', '-z', '--others', '--exclude-standard', ...excludes];
  const [entries, ignored] = await together([
    git.records([...others, '--cached'], MAX_FILES),
    git.records([...others, '--ignored', '--directory']),
  ]);
  // Git also lists a folder that is not ignored but contains only ignored files, followed by those files.
  const isRuled = (name: Name, at: number): boolean => !(name.endsWith('/') && ignored[at + 1]?.startsWith(name));
  return { entries, ignored: ignored.filter(isRuled).map((name) => name.replace(/\/$/, '')) };
}
