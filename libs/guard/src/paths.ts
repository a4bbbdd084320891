// The default rules for reads and writes, which depend on the real path (S6) and on the kind of file (W1, W3).
import { resolve } from 'node:path';
import { expandHome } from '@belay/home';
import {
  classifyPath,
  contains,
  findRoot,
  isInside,
  isSecretFile,
  realPath,
  type UnrecordedPath,
  type WorkspaceRoots,
} from '@belay/workspace';
import type { Always, Verdict } from './verdict.ts';

const READ = 'read:';
const WRITE = 'write:';
const WRITING: Readonly<Record<UnrecordedPath['kind'], (name: string) => string>> = {
  protected: (name) => `Write to ${name}?`,
  rebuildable: (name) => `Write in ${name}, which a tool generates?`,
  large: (name) => `Write in ${name}, which git ignores and is too large for checkpoints?`,
};

export function judgeRead(path: string, place: WorkspaceRoots, grants: readonly string[]): Verdict {
  const granted = grants.filter((grant) => grant.startsWith(READ)).map((grant) => grant.slice(READ.length));
  // Ignore a granted path that has since become a symlink, because it no longer leads to what the user approved.
  const added = [...place.added, ...granted.filter((each) => realPath(each) === each)];
  const real = realPath(path);
  const always = isBelays(real, place) ? undefined : { label: `reading ${real}`, grants: [READ + real] };
  if (!isInside(path, { ...place, added })) return ask('Read outside the workspace?', path, always);
  // The user attached this exact file, or answered "always" for it.
  const isGiven = added.includes(real) || (place.folder !== place.workspace && contains(realPath(place.folder), real));
  if (isGiven || !(isSecretFile(path) || isSecretFile(real))) return { decision: 'allow' };
  return ask('Read a file that holds secrets?', path, always);
}

export function judgeWrite(path: string, place: WorkspaceRoots, grants: readonly string[]): Verdict {
  const real = realPath(path);
  const root = findRoot(path, place);
  const found = classifyPath(path, root, place);
  if (found.kind === 'protected') return ask(WRITING.protected(found.name), path);
  if ((root && found.kind === 'recorded') || grants.includes(WRITE + real)) return { decision: 'allow' };
  const title = found.kind === 'recorded' ? 'Write outside the workspace?' : WRITING[found.kind](found.name);
  return ask(title, path, isBelays(real, place) ? undefined : { label: `writing ${real}`, grants: [WRITE + real] });
}

function isBelays(real: string, place: WorkspaceRoots): boolean {
  return contains(realPath(place.belayHome), real);
}

function ask(title: string, path: string, always?: Always): Verdict {
  return { decision: 'ask', title, subject: withRealPath(path), ...(always && { always }) };
}

export function withRealPath(path: string): string {
  const real = realPath(path);
  return path === real ? path : `${path} → ${real}`;
}

/** Resolves a path that the user typed, relative to the workspace. */
export function typedPath(typed: string, { workspace, userHome }: WorkspaceRoots): string {
  return resolve(workspace, expandHome(typed, userHome));
}
