// What the person's own git says of one path. Each answer takes a few milliseconds, and nothing is written or run.

import { existsSync, mkdirSync, readdirSync, writeFileSync } from 'node:fs';
import { dirname, join, relative, resolve } from 'node:path';
import { type Environment, expandHome } from '@belay/home';
import { runProcessSync } from '../processes/start.ts';
import type { WorkspaceRoots } from './roots.ts';

/** Options that keep git from running anything that a repository names. */
export const SAFE_GIT_FLAGS: readonly string[] = ['core.fsmonitor=', 'core.hooksPath=/dev/null', 'protocol.allow=never']
  .flatMap((setting) => ['-c', setting])
  .concat('--no-optional-locks');

const TIME_LIMIT_MS = 1000;
const NOT_A_REPOSITORY = 128;
const NAMES_A_PATH = /^(core\.hookspath|core\.fsmonitor|include\.path|includeif\..*\.path)$/;

/** Enough for git to find the person's settings, and nothing that would point it at another repository. */
export function gitEnvironment({ PATH, HOME, XDG_CONFIG_HOME, GIT_CONFIG_GLOBAL }: Environment): Environment {
  return { PATH, HOME, XDG_CONFIG_HOME, GIT_CONFIG_GLOBAL };
}

/** The path itself and each folder above it, nearest first. */
export function ancestorsOf(path: string): string[] {
  return dirname(path) === path ? [path] : [path, ...ancestorsOf(dirname(path))];
}

/** The top of the checkout that a path is in. */
export function findCheckoutRoot(path: string): string | undefined {
  return ancestorsOf(path).find((folder) => existsSync(join(folder, '.git')));
}

/** Git takes any such folder for a repository, whatever it is called, and runs what its config names. */
export function isInGitFolder(path: string): boolean {
  const has = (folder: string, name: string): boolean => existsSync(join(folder, name));
  const isGitFolder = (folder: string): boolean =>
    has(folder, 'HEAD') && (has(folder, 'refs') || has(folder, 'commondir'));
  // The nearest counts, since people keep worktrees inside a bare repository.
  const nearest = ancestorsOf(path).find((folder) => has(folder, '.git') || isGitFolder(folder));
  return nearest !== undefined && !has(nearest, '.git');
}

/** The outermost ignored file or folder that a real path under `root` is, or is in. It need not exist. */
export function ignoredRoot(real: string, root: string, place: WorkspaceRoots): string | undefined {
  const steps = ancestorsOf(real).filter((each) => each.length > root.length);
  steps.reverse();
  const nested = steps.findIndex((each) => each !== real && existsSync(join(each, '.git')));
  const here = nested < 0 ? steps : steps.slice(0, nested + 1);
  // With ./ in front, no name is read as a pathspec's magic.
  const input = ['.', ...here.map((each) => `./${relative(root, each)}`)].join('\0');
  const ask = (env?: Environment): Answer => git(root, ['check-ignore', '-z', '--stdin'], place, { input, env });
  let { status, records } = ask();
  // Outside a repository, or in a folder that its repository ignores whole, the folder's own rules still count.
  if (status === NOT_A_REPOSITORY || records[0] === '.') {
    records = ask({ GIT_DIR: emptyRepository(place), GIT_WORK_TREE: '.' }).records;
  }
  const first = records.find((name) => name !== '.');
  if (first) return join(root, first);
  const inner = steps[nested];
  return inner && ignoredRoot(real, inner, place);
}

/** Whether git tracks this file, or any file in this folder. */
export function isTracked(path: string, place: Pick<WorkspaceRoots, 'userHome'>): boolean {
  const top = findCheckoutRoot(dirname(path));
  if (!top) return false;
  const args = ['--literal-pathspecs', 'ls-files', '-z', '--error-unmatch', '--', relative(top, path)];
  return git(top, args, place).status === 0;
}

/** The files and folders that git would run or take settings from, in the checkout at `top`. */
export function pathsThatGitRuns(top: string, place: WorkspaceRoots): string[] {
  const { records } = git(top, ['config', '--list', '--show-origin', '-z'], place);
  const settings = records.flatMap((record, at) => {
    const origin = records[at - 1] ?? '';
    if (at % 2 === 0 || !origin.startsWith('file:')) return [];
    const [key = '', value = ''] = record.split('\n');
    if (!NAMES_A_PATH.test(key) || !value) return [];
    const from = key.startsWith('include') ? dirname(resolve(top, origin.slice('file:'.length))) : top;
    return { key, path: resolve(from, expandHome(value, place.userHome)) };
  });
  const hookFolders = settings.flatMap(({ key, path }) => (key === 'core.hookspath' ? path : []));
  // A hook is often a link to a script in the checkout.
  const hooks = [join(top, '.git', 'hooks'), ...hookFolders].flatMap(filesIn);
  return [...settings.map(({ path }) => path), ...hooks];
}

function filesIn(folder: string): string[] {
  try {
    return readdirSync(folder).map((name) => join(folder, name));
  } catch {
    return [];
  }
}

interface Answer {
  /** Null if there is no git, or it took too long. */
  readonly status: number | null;
  readonly records: readonly string[];
}

function git(
  cwd: string,
  args: readonly string[],
  { userHome }: Pick<WorkspaceRoots, 'userHome'>,
  { input, env }: { readonly input?: string; readonly env?: Environment } = {},
): Answer {
  const environment = { ...gitEnvironment({ ...process.env, HOME: userHome }), ...env };
  const command = { program: 'git', args: [...SAFE_GIT_FLAGS, ...args], cwd, env: environment };
  const { status, stdout } = runProcessSync(command, { input, timeoutMs: TIME_LIMIT_MS });
  return { status, records: stdout.split('\0').slice(0, -1) };
}

function emptyRepository({ belayHome }: WorkspaceRoots): string {
  const folder = join(belayHome, 'checkpoints', 'empty');
  if (existsSync(join(folder, 'HEAD'))) return folder;
  for (const name of ['objects', 'refs']) mkdirSync(join(folder, name), { recursive: true, mode: 0o700 });
  writeFileSync(join(folder, 'HEAD'), 'ref: refs/heads/none\n', { mode: 0o600 });
  return folder;
}
