// Describes a workspace to the machine that it may move to, and says what would stay behind.
import { basename, relative } from 'node:path';
import { contains, realPath } from '@belay/workspace';
import { decodeName, encodeName, type FileName, formatName, statName } from '../files/file-name.ts';
import type { PathFilter } from '../files/path-filter.ts';
import { formatNames } from '../format.ts';
import type { Git } from '../git/git.ts';
import { identifyFolder } from '../remote-apply/related.ts';
import type { Worktree } from '../store/worktree-table.ts';
import { listProtected } from '../worktree/application.ts';
import { MAX_NAMED } from './limits.ts';
import { keepSafeRemotes, readRemotes } from './remotes.ts';
import { readTraits, sampleHistory } from './repository.ts';
import type { RepositoryDescription, WorkspaceDescription } from './schemas.ts';
import { fromLines } from './scratch-repo.ts';
import type { SourceFolder, Survey } from './survey.ts';

const MAX_LISTED = 8;
const MAX_SHOWN_NAME = 200;

export interface Source extends SourceFolder {
  readonly workspace: string;
  readonly userHome: string;
  /** With the user's configuration, but no filters. */
  readonly git: Git;
  readonly filter: PathFilter;
  readonly survey: Survey;
  /** Set if belay made the folder. */
  readonly worktree: Worktree | undefined;
}

export async function describeSource(source: Source): Promise<WorkspaceDescription> {
  const { top, workspace, git, survey, filter, worktree } = source;
  const [project, home] = [worktree?.main ?? top, realPath(source.userHome)];
  const repository = source.repository ? await describeRepository(git, source.repository, survey.head) : undefined;
  const arriving = [...survey.written, ...survey.staged.flatMap(({ name, to }) => (to ? name : []))];
  const names = listProtected({ workspace: top, filter }, [...new Set([...arriving, ...(await listUnpushed(source))])]);
  const more = names.length > MAX_NAMED ? [`${names.length - MAX_NAMED} more`] : [];
  const unpushed = survey.head && (await git.run(['rev-list', '--count', survey.head, '--not', '--remotes', '--']));
  return {
    name: basename(project),
    homePath: contains(home, project) ? relative(home, project) : undefined,
    firstFolder: worktree?.arrival?.firstFolder ?? (survey.head ? undefined : identifyFolder(top)),
    subfolder: relative(top, workspace),
    repository,
    bytes: { ...survey.bytes, history: repository ? await measureHistory(git) : 0 },
    uncommittedFiles: new Set([...survey.written, ...survey.deleted, ...survey.staged.map(({ name }) => name)]).size,
    unpushedCommits: Number(unpushed ?? 0),
    protectedFiles: [...names.slice(0, MAX_NAMED).map((name) => formatName(shorten(name))), ...more],
    staysBehind: await listLeftBehind(source, repository),
  };
}

async function describeRepository(git: Git, folder: string, head?: string): Promise<RepositoryDescription> {
  const branch = (await git.tryRun(['symbolic-ref', '--quiet', 'HEAD']))?.replace(/^refs\/heads\//, '');
  const commits = head ? await sampleHistory(git, head) : [];
  const traits = await readTraits(git, folder);
  // The other branches of a shallow clone have ends of their own.
  const ends = head && traits.shallow.length > 0 ? await git.run(['rev-list', '--max-parents=0', head, '--']) : '';
  const shallow = fromLines(ends).filter((commit) => traits.shallow.includes(commit));
  return { ...traits, shallow, remotes: keepSafeRemotes(await readRemotes(git)), head, branch, commits };
}

/** Lists the files that commits which no remote has add or change. With no remote, there is nothing to compare with. */
async function listUnpushed({ git, survey: { head } }: Source): Promise<FileName[]> {
  const walk = head && (await git.run(['rev-list', '--boundary', head, '--not', '--remotes', '--']));
  const pushed = /^-(\w+)$/m.exec(walk ?? '')?.[1];
  if (!head || !pushed) return [];
  return git.records(['diff-tree', '-r', '-z', '--name-only', '--diff-filter=d', pushed, head]);
}

async function measureHistory(git: Git): Promise<number> {
  const sizes = (await git.run(['count-objects', '-v'])).matchAll(/^size(?:-pack)?: (\d+)$/gm);
  return [...sizes].reduce((sum, [, kib]) => sum + Number(kib) * 1024, 0);
}

const shorten = (name: FileName): FileName => name.slice(0, MAX_SHOWN_NAME);

function describeList(what: string, names: readonly FileName[], advice = ''): string[] {
  return names.length > 0 ? [`${what}: ${formatNames(names.map(shorten), MAX_LISTED)}.${advice}`] : [];
}

async function listLeftBehind(source: Source, repository: RepositoryDescription | undefined): Promise<string[]> {
  const { left } = source.survey;
  const rank = (name: FileName): number => (/(^|\/)\.env(\.|$)/.test(name) ? 0 : name.endsWith('/') ? 2 : 1);
  const ignored = left.ignored.toSorted((one, other) => rank(one) - rank(other) || one.length - other.length);
  return [
    ...describeList('Ignored files', ignored),
    ...describeList('Uncommitted files that a policy forbids', [...new Set(left.forbidden)]),
    ...describeList('Files that cannot be read', left.unreadable),
    ...describeList('Repositories inside this one', left.nested),
    ...(repository ? await listLeftInRepository(source, repository) : []),
  ];
}

async function listLeftInRepository(source: Source, { branch, remotes }: RepositoryDescription): Promise<string[]> {
  const { git, top, survey } = source;
  const submodules = survey.left.submodules.filter((name) => statName(top, `${name}/.git`));
  const stashes = Number((await git.tryRun(['rev-list', '--walk-reflogs', '--count', 'refs/stash', '--'])) ?? 0);
  const branches = await git.records(['for-each-ref', '--format=%(refname:lstrip=2)%00', 'refs/heads']);
  const others = branches.map((name) => name.replace(/^\n/, '')).filter((name) => decodeName(name) !== branch);
  const local = (await readRemotes(git)).filter(({ name }) => !remotes.some((each) => each.name === name));
  const filtered = await git.records(['ls-files', '-z', '--', ':(exclude,attr:!filter)', ':(exclude,attr:-filter)']);
  return [
    ...describeList(
      'The contents of the submodules',
      submodules,
      ' Push their work, and run `git submodule update --init` there.',
    ),
    ...describeList(
      "What Git LFS or another of git's filters makes of",
      filtered,
      ' They arrive as git stores them, unless they have changed.',
    ),
    ...(stashes > 0 ? [`${stashes} ${stashes === 1 ? 'stash' : 'stashes'}.`] : []),
    ...describeList('Other branches', others),
    ...describeList(
      'Remotes that are not ssh, http or git addresses',
      local.map(({ name }) => encodeName(name)),
    ),
  ];
}
