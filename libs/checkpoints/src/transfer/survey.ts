// Finds the folder that moves with a conversation, and its uncommitted work. Nothing in it is written.
import { existsSync } from 'node:fs';
import { join } from 'node:path';
import type { Environment } from '@belay/home';
import { contains, findCheckoutRoot, type Homes, realPath, TOOL_FOLDERS } from '@belay/workspace';
import type { Change } from '../files/change.ts';
import { createStatReader, encodeName, type FileName, joinName } from '../files/file-name.ts';
import type { PathFilter } from '../files/path-filter.ts';
import { isReadable } from '../files/read-current.ts';
import { formatNames } from '../format.ts';
import { Git } from '../git/git.ts';
import { GITLINK } from '../incoming/check-tree.ts';
import { MIB } from '../limits.ts';
import { refusals } from '../refusals.ts';
import { timeSlice } from '../time-slice.ts';
import { findRepository } from '../worktree/choose-place.ts';
import { MAX_TRACKED_FILES, MAX_UNCOMMITTED_FILES, MAX_UNCOMMITTED_GIB } from './limits.ts';
import { transferRefusals, whenTooMany } from './refusals.ts';
import { readRawDiff } from './repository.ts';

/** What git keeps in its folder while each command waits for the user. */
const IN_PROGRESS = Object.entries({
  'rebase-apply/applying': 'am',
  'rebase-apply': 'rebase',
  'rebase-merge': 'rebase',
  MERGE_HEAD: 'merge',
  CHERRY_PICK_HEAD: 'cherry-pick',
  REVERT_HEAD: 'revert',
});
/** A folder that is no repository seldom has a .gitignore. */
const IGNORED_WITHOUT_REPOSITORY = [...TOOL_FOLDERS.map((name) => `${name}/`), '.env', '.env.*', '!.env.example'];

export interface SourceFolder {
  readonly top: string;
  /** The git folder that the checkout's worktrees share. Undefined outside a repository. */
  readonly repository: string | undefined;
}

export interface Survey {
  readonly head: string | undefined;
  /** From HEAD to the index. */
  readonly staged: Change[];
  /** The files and links that may differ from the index, and those of the index that have been deleted. */
  readonly written: FileName[];
  readonly deleted: FileName[];
  readonly marks: Record<'intended' | 'skipped' | 'assumed' | 'absent' | 'ownerOnly', FileName[]>;
  readonly left: Record<'ignored' | 'forbidden' | 'unreadable' | 'nested' | 'submodules', FileName[]>;
  readonly bytes: { files: number; uncommitted: number };
}

export async function findSourceFolder(workspace: string, settings: Environment, homes: Homes): Promise<SourceFolder> {
  if (!existsSync(workspace)) throw refusals.workspaceGone(workspace);
  const holdsHome = (top: string): boolean =>
    [homes.userHome, homes.belayHome].some((home) => contains(top, realPath(home)));
  if (holdsHome(workspace)) throw transferRefusals.homeFolder(workspace);
  const top = findCheckoutRoot(workspace);
  const git = Git.withUserConfig(workspace, settings);
  // A project is no part of a repository of dotfiles in the home folder, or of one that ignores it.
  if (!top || holdsHome(top) || (top !== workspace && (await git.tryRun(['check-ignore', '.']))))
    return { top: workspace, repository: undefined };
  const gitFolder = await git.run(['rev-parse', '--absolute-git-dir']);
  const [, command] = IN_PROGRESS.find(([name]) => existsSync(join(gitFolder, name))) ?? [];
  if (command) throw transferRefusals.inProgress(top, command);
  return { top, repository: await findRepository(top, settings) };
}

/** Outside a repository, `git` has an empty one. */
export async function surveyFolder(git: Git, { top, repository }: SourceFolder, filter: PathFilter): Promise<Survey> {
  const head = await git.tryRun(['rev-parse', '--verify', 'HEAD^{commit}']);
  const survey: Survey = {
    head,
    staged: [],
    written: [],
    deleted: [],
    marks: { intended: [], skipped: [], assumed: [], absent: [], ownerOnly: [] },
    left: { ignored: [], forbidden: [], unreadable: [], nested: [], submodules: [] },
    bytes: { files: 0, uncommitted: 0 },
  };
  const excludes = repository ? [] : IGNORED_WITHOUT_REPOSITORY.map((pattern) => `--exclude=${pattern}`);
  const others = ['ls-files', '-z', '--others', '--exclude-standard', ...excludes, ...filter.gitExcludes];
  const untracked = await git
    .records(others, MAX_UNCOMMITTED_FILES)
    .catch(whenTooMany(transferRefusals.tooManyUncommitted(top)));
  const changed = await readIndex(git, top, filter, survey);
  // A policy that is ignored would otherwise stop protecting the files that it names.
  const inside = filter.policyFiles.filter((path) => contains(top, path) && existsSync(path));
  const policies = inside.map((path) => encodeName(path.slice(top.length + 1)));
  const ignored = await git.records([...others, '--ignored', '--directory']);
  // Git also lists a folder that has only ignored files, before those files.
  const roots = ignored.filter((name, at) => !(name.endsWith('/') && ignored[at + 1]?.startsWith(name)));
  survey.left.ignored = roots.filter((name) => !policies.includes(name));
  const ignoredPolicies = policies.filter((name) => roots.some((root) => name.startsWith(root)));
  await classify(top, new Set([...changed, ...untracked, ...ignoredPolicies]), filter, survey);
  return survey;
}

/** Returns the tracked files that may differ from the index. */
async function readIndex(git: Git, top: string, filter: PathFilter, survey: Survey): Promise<FileName[]> {
  const { marks, left, bytes } = survey;
  const stat = createStatReader(top);
  const entries = await git
    .records(['ls-files', '-z', '--stage', '-v'], MAX_TRACKED_FILES)
    .catch(whenTooMany(transferRefusals.tooManyTracked()));
  const [unmerged, marked] = [new Set<FileName>(), new Set<FileName>()];
  for await (const entry of timeSlice(entries)) {
    const [, tag = '', mode, stage, name = ''] = /^(.) (\d+) \w+ (\d)\t(.*)$/s.exec(entry) ?? [];
    const stats = stat(name);
    if (stage !== '0') unmerged.add(name);
    if (mode === GITLINK) left.submodules.push(name);
    if (/[sS]/.test(tag)) marks.skipped.push(name);
    if (/[a-z]/.test(tag)) marks.assumed.push(name);
    // Git does not look at a marked file.
    if (/[sS]/.test(tag) && !stats) marks.absent.push(name);
    else if (tag !== 'H') marked.add(name);
    bytes.files += stats?.size ?? 0;
  }
  if (unmerged.size > 0) throw transferRefusals.unmerged(top, formatNames([...unmerged]));
  const base = survey.head ?? (await git.run(['hash-object', '-t', 'tree', '--stdin']));
  const compare = (flag: string): Promise<Change[]> => readRawDiff(git, 'diff-index', ['--cached', flag, base]);
  const changes = await compare('--ita-invisible-in-index');
  const forbidden = await filter.selectForbidden(changes.map(({ name }) => name));
  for (const change of changes) {
    if (forbidden.has(change.name)) left.forbidden.push(change.name);
    else survey.staged.push(change);
  }
  const staged = new Set(survey.staged.flatMap(({ name, to }) => (to ? name : [])));
  for (const { name, to } of await compare('--ita-visible-in-index'))
    if (to && !staged.has(name) && !filter.forbids(name)) marks.intended.push(name);
  const submodules = new Set(left.submodules);
  const modified = await git.records(['ls-files', '-z', '--modified']);
  return [...modified, ...marked, ...marks.intended].filter((name) => !submodules.has(name));
}

async function classify(top: string, names: ReadonlySet<FileName>, filter: PathFilter, survey: Survey): Promise<void> {
  const { written, deleted, marks, left, bytes } = survey;
  const stat = createStatReader(top);
  const forbidden = await filter.selectForbidden([...names]);
  for await (const name of timeSlice(names)) {
    const stats = name.endsWith('/') ? undefined : stat(name);
    if (name.endsWith('/')) left.nested.push(name);
    else if (forbidden.has(name)) left.forbidden.push(name);
    else if (!stats?.isFile() && !stats?.isSymbolicLink()) deleted.push(name);
    else if (stats.isFile() && !isReadable(joinName(top, name))) left.unreadable.push(name);
    else {
      written.push(name);
      if (stats.isFile() && (stats.mode & 0o077) === 0) marks.ownerOnly.push(name);
      bytes.uncommitted += stats.size;
      if (bytes.uncommitted > MAX_UNCOMMITTED_GIB * 1024 * MIB) throw transferRefusals.tooManyBytes(top);
    }
  }
}
