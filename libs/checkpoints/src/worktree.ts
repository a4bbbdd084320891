// Creates a git worktree beside the repository, with the same commit, staged changes and uncommitted files.
import { constants, existsSync, mkdirSync, readdirSync, rmSync } from 'node:fs';
import { copyFile, mkdir, readlink, symlink } from 'node:fs/promises';
import { dirname, join, relative } from 'node:path';
import { workspacePolicy } from '@belay/guard';
import { causeOf, codeOf, type Environment } from '@belay/home';
import { messageOf, Refusal } from '@belay/wire';
import { contains, realPath } from '@belay/workspace';
import type { Bounds } from './bounds.ts';
import { Git } from './git.ts';
import { MAX_FILES } from './limits.ts';
import { makeFoldersFor, type Name, nameOf, pathOf, statsWithin } from './names.ts';
import { paced } from './paced.ts';
import { refusals } from './refusals.ts';

export interface Source {
  readonly workspace: string;
  readonly bounds: Bounds;
  readonly settings: Environment;
  /** Folders that must never be copied. */
  readonly homes: readonly string[];
}

/** Returns the folder in the worktree that matches the workspace. The worktree is detached, so no branch changes. */
export async function makeWorktree(source: Source): Promise<string> {
  const { workspace, settings, homes } = source;
  const here = Git.theirs(workspace, settings);
  const top = await here.attempt(['rev-parse', '--show-toplevel']);
  const commit = await here.attempt(['rev-parse', '--verify', 'HEAD']);
  if (!top || !commit || (await here.attempt(['check-ignore', '.']))) throw refusals.noRepository(workspace);
  if (homes.some((home) => contains(top, realPath(home)))) throw refusals.homeRepository(top);
  const git = here.with({ cwd: top });
  const path = claim(top, await git.run(['worktree', 'list', '--porcelain']));
  try {
    // Skip the checkout, which would run filters. The files are copied from the workspace instead.
    await git.run(['worktree', 'add', '--detach', '--no-checkout', path, commit]);
    await fill(source, git, top, path);
    await mkdir(join(path, relative(top, workspace)), { recursive: true });
  } catch (error) {
    rmSync(path, { recursive: true, force: true });
    await git.attempt(['worktree', 'remove', '--force', path]);
    throw error instanceof Refusal ? error : refusals.noWorktree(path, messageOf(error));
  }
  return realPath(join(path, relative(top, workspace)));
}

function claim(top: string, registered: string): string {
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

async function fill({ workspace, bounds }: Source, git: Git, top: string, path: string): Promise<void> {
  const there = git.with({ cwd: path });
  const gitFolder = ['rev-parse', '--absolute-git-dir'];
  const [from, to] = [await git.run(gitFolder), await there.run(gitFolder)];
  for (const name of readdirSync(from)) {
    if (/^(index|sharedindex\.\w+)$/.test(name)) await copyFile(join(from, name), join(to, name));
  }
  const tracked = new Set(await git.records(['ls-files', '-z'], MAX_FILES));
  const untracked = await git.records(['ls-files', '-z', '--others', '--exclude-standard'], MAX_FILES);
  const policy = workspacePolicy(workspace);
  // The policy is copied separately, even if it is ignored or forbidden, so that it also applies to the fork.
  const own = nameOf(relative(top, policy));
  const up = nameOf(relative(workspace, top) || '.');
  const stat = statsWithin(top);
  const withheld: Name[] = [];
  for await (const name of paced([...tracked, ...untracked])) {
    const stats = stat(name);
    if (!stats || name === own) continue;
    const [source, target] = [pathOf(top, name), pathOf(path, name)];
    if (bounds.forbids(`${up}/${name}`)) {
      if (tracked.has(name)) withheld.push(name);
      continue;
    }
    makeFoldersFor(path, stats.isDirectory() ? `${name}/` : name);
    if (stats.isSymbolicLink()) await symlink(await readlink(source, 'buffer'), target);
    else if (stats.isFile()) await copyFile(source, target, constants.COPYFILE_FICLONE);
  }
  // Otherwise git would report the withheld files as deleted, and the next commit might delete them.
  if (withheld.length > 0) await there.run(['update-index', '--skip-worktree', '-z', '--stdin'], withheld);
  const copy = join(path, relative(top, policy));
  if (existsSync(policy) && !existsSync(copy)) {
    await mkdir(dirname(copy), { recursive: true });
    await copyFile(policy, copy);
  }
}
