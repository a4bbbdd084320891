// Turns the policies' rules about paths into mounts, so that they hold for whatever a program works out by itself.

import { dirname } from 'node:path';
import { contains, queryGit, tryList, tryLstat, type WorkspaceRoots } from '@belay/workspace';
import type { Mount } from '../backend.ts';
import type { PathRule } from './profile.ts';
import { type Findings, SCAN_LIMIT } from './scan.ts';

/** `access` is the most that commands get in the scanned folder. */
export function toPolicyMounts(
  { root, rules, isComplete }: Findings,
  access: 'read' | 'write',
  roots: WorkspaceRoots,
): Mount[] {
  if (!isComplete) {
    throw new Error(
      `${root} has over ${SCAN_LIMIT}, too many to search for the policy's paths: use a smaller folder, or a policy with no rule about paths.`,
    );
  }
  return [...rules].flatMap(([path, rule]): Mount[] => {
    if (rule === 'forbidden') return hideUntracked(path, roots);
    return [{ path, access: rule === 'write' ? access : (rule satisfies PathRule) }];
  });
}

/** Hiding a tracked file would change `git status`, and git could print its content anyway. */
function hideUntracked(path: string, roots: WorkspaceRoots): Mount[] {
  const git = (...args: string[]): string => queryGit(dirname(path), ['--literal-pathspecs', ...args], roots).stdout;
  const staged = contains(roots.workspace, path) ? git('ls-files', '--stage', '--', path) : '';
  if (staged && tryLstat(path)?.isDirectory()) {
    const inner = tryList(path).filter((entry) => !entry.isSymbolicLink());
    return [{ path, access: 'read' }, ...inner.flatMap(({ name }) => hideUntracked(`${path}/${name}`, roots))];
  }
  // A command could add the name to an index, so the content must be there too.
  const isTracked = staged && staged.split(' ')[1] === git('hash-object', '--no-filters', '--', path).trim();
  return [{ path, access: isTracked ? 'read' : 'none' }];
}
