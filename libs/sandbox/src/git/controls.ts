// The files in a git folder that can make git run code. They stay read-only, and new ones are set aside (X2).

import { chmodSync, readFileSync, renameSync } from 'node:fs';
import { basename, dirname, join } from 'node:path';
import { contains, readGitPointer, tryList, tryLstat } from '@belay/workspace';

const CONTROLS = ['config', 'config.worktree', 'hooks', 'info', 'commondir', 'gitdir', 'objects/info/alternates'];
/** The lines that `git init` and `git clone` write. */
const PLAIN_CONFIG_LINE =
  /^\s*(\[(core|user|extensions|(remote|branch) "[\w./-]+")\]|(repositoryformatversion|filemode|bare|logallrefupdates|ignorecase|precomposeunicode|symlinks|objectformat|fetch|remote|merge|name|email) = [^\\[]*|url = (?!\w+::)[^\\[]*)?$/;

/**
 * Includes those of submodules and worktrees. A worktree whose checkout `isHidden` is listed whole, because
 * `git worktree prune` would remove it.
 */
export function listGitControls(gitFolder: string, isHidden?: (worktreeFolder: string) => boolean): string[] {
  const inner = (name: string): string[] =>
    tryList(join(gitFolder, name)).map((entry) => join(gitFolder, name, entry.name));
  // A submodule's name may have slashes.
  const inModule = (folder: string): string[] => {
    if (!tryLstat(folder)?.isDirectory()) return [folder];
    const found = listGitControls(folder);
    return tryLstat(join(folder, 'HEAD'))
      ? found
      : [...found, ...tryList(folder).flatMap(({ name }) => inModule(join(folder, name)))];
  };
  const links = ['modules', 'worktrees', 'objects', 'objects/info'].map((name) => join(gitFolder, name));
  return [
    ...CONTROLS.map((name) => join(gitFolder, name)).filter(tryLstat),
    ...links.filter((path) => tryLstat(path)?.isSymbolicLink()),
    ...inner('modules').flatMap(inModule),
    ...inner('worktrees').flatMap((folder) => (isHidden?.(folder) ? folder : listGitControls(folder))),
  ];
}

/** Renames a control or a `.git` pointer that a command has made. Returns whether it could. */
export function setAside(path: string): boolean {
  let target = `${path}.set-aside`;
  for (let number = 2; tryLstat(target); number++) target = `${path}.set-aside-${number}`;
  try {
    const { mode = 0o700 } = tryLstat(dirname(path)) ?? {};
    if (!(mode & 0o200)) chmodSync(dirname(path), mode | 0o200);
    renameSync(path, target);
    return true;
  } catch {
    return false;
  }
}

export function isHarmless(path: string, knownGitFolder: string | undefined): boolean {
  const stats = tryLstat(path);
  if (!stats) return true;
  const name = basename(path);
  if (stats.isDirectory()) return tryList(path).every((entry) => /\.sample$|^(exclude|refs)$/.test(entry.name));
  if (!stats.isFile() || stats.size > 64 * 1024 || !(stats.mode & 0o400)) return false;
  if (name === 'config')
    return readFileSync(path, 'utf8')
      .split('\n')
      .every((line) => PLAIN_CONFIG_LINE.test(line));
  // What `git worktree add` writes.
  if (name === 'gitdir') return true;
  const target = readGitPointer(path);
  if (!target || !knownGitFolder) return false;
  if (name === '.git')
    return (
      target !== knownGitFolder &&
      contains(knownGitFolder, target) &&
      /\/(worktrees|modules)\//.test(target.slice(knownGitFolder.length))
    );
  return name === 'commondir' && target === knownGitFolder && basename(dirname(dirname(path))) === 'worktrees';
}
