// Creates a git worktree beside the repository, with the same commit, staged changes and uncommitted files.
import { constants, existsSync, mkdirSync, readdirSync, rmSync } from 'node:fs';
import { copyFile, mkdir, readlink, symlink } from 'node:fs/promises';
import { dirname, join, relative } from 'node:path';
import { workspacePolicyPath } from '@belay/guard';
import { causeOf, codeOf, type Environment } from '@belay/home';
import { messageOf, Refusal } from '@belay/wire';
import { contains, realPath } from '@belay/workspace';
import { createStatReader, encodeName, type FileName, joinName, makeParents } from './files/file-name.ts';
import type { PathFilter } from './files/path-filter.ts';
import { Git } from './git/git.ts';
import { MAX_FILES } from './limits.ts';
import { refusals } from './refusals.ts';
import { timeSlice } from './time-slice.ts';

interface WorktreeOptions {
  readonly workspace: string;
  readonly filter: PathFilter;
  readonly settings: Environment;
  /** Folders that must never be copied. */
  readonly homes: readonly string[];
}

/** Returns the folder in the worktree that matches the workspace. The worktree is detached, so no branch changes. */
export async function makeWorktree(options: WorktreeOptions): Promise<string> {
  const { workspace, settings, homes } = options;
  const workspaceGit = Git.withUserConfig(workspace, settings);
  const top = await workspaceGit.tryRun(['rev-parse', '--show-toplevel']);
  const commit = await workspaceGit.tryRun(['rev-parse', '--verify', 'HEAD']);
  if (!top || !commit || (await workspaceGit.tryRun(['check-ignore', '.']))) throw refusals.noRepository(workspace);
  if (homes.some((home) => contains(top, realPath(home)))) throw refusals.homeRepository(top);
  const git = workspaceGit.with({ cwd: top });
  const path = createFreeFolder(top, await git.run(['worktree', 'list', '--porcelain']));
  try {
    // Skip the checkout, which would run filters. The files are copied from the workspace instead.
    await git.run(['worktree', 'add', '--detach', '--no-checkout', path, commit]);
    await copyWork(options, git, top, path);
    await mkdir(join(path, relative(top, workspace)), { recursive: true });
  } catch (error) {
    rmSync(path, { recursive: true, force: true });
    await git.tryRun(['worktree', 'remove', '--force', path]);
    throw error instanceof Refusal ? error : refusals.noWorktree(path, messageOf(error));
  }
  return realPath(join(path, relative(top, workspace)));
}

function createFreeFolder(top: string, registered: string): string {
  for (let number = 1; ; number++) {
    const path = `${top}-fork-${number}`;
    // Git still lists a worktree whose folder has been deleted.
    if (registered.includes(`worktree ${path}\n`)) continue;
    try {
      mkdirSync(path);
      return path;
    } catch (error) {
      if (codeOf(error) !== 'EEXIST') throw refusals.noWorktree(path, causeOf(error));
    }
  }
}

async function copyWork({ workspace, filter }: WorktreeOptions, git: Git, top: string, path: string): Promise<void> {
  const worktreeGit = git.with({ cwd: path });
  const gitFolder = ['rev-parse', '--absolute-git-dir'];
  const [from, to] = [await git.run(gitFolder), await worktreeGit.run(gitFolder)];
  for (const name of readdirSync(from)) {
    if (/^(index|sharedindex\.\w+)$/.test(name)) await copyFile(join(from, name), join(to, name));
  }
  const tracked = new Set(await git.records(['ls-files', '-z'], MAX_FILES));
  const untracked = await git.records(['ls-files', '-z', '--others', '--exclude-standard'], MAX_FILES);
  const policy = workspacePolicyPath(workspace);
  // The policy is copied separately, even if it is ignored or forbidden, so that it also applies to the fork.
  const policyName = encodeName(relative(top, policy));
  const pathToTop = encodeName(relative(workspace, top) || '.');
  const stat = createStatReader(top);
  const withheld: FileName[] = [];
  for await (const name of timeSlice([...tracked, ...untracked])) {
    const stats = stat(name);
    if (!stats || name === policyName) continue;
    const [source, target] = [joinName(top, name), joinName(path, name)];
    if (filter.forbids(`${pathToTop}/${name}`)) {
      if (tracked.has(name)) withheld.push(name);
      continue;
    }
    makeParents(path, stats.isDirectory() ? `${name}/` : name);
    if (stats.isSymbolicLink()) await symlink(await readlink(source, 'buffer'), target);
    else if (stats.isFile()) await copyFile(source, target, constants.COPYFILE_FICLONE);
  }
  // Otherwise git would report the withheld files as deleted, and the next commit might delete them.
  if (withheld.length > 0) await worktreeGit.run(['update-index', '--skip-worktree', '-z', '--stdin'], withheld);
  const copy = join(path, relative(top, policy));
  if (existsSync(policy) && !existsSync(copy)) {
    await mkdir(dirname(copy), { recursive: true });
    await copyFile(policy, copy);
  }
}
