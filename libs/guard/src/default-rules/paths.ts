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
import type { AlwaysOffer, DefaultVerdict } from './default-verdict.ts';

const READ_GRANT = 'read:';
const WRITE_GRANT = 'write:';
const WRITE_TITLES: Readonly<Record<UnrecordedPath['kind'], (name: string) => string>> = {
  protected: (name) => `Write to ${name}?`,
  rebuildable: (name) => `Write in ${name}, which a tool generates?`,
  large: (name) => `Write in ${name}, which git ignores and is too large for checkpoints?`,
};

export function checkRead(path: string, roots: WorkspaceRoots, grants: readonly string[]): DefaultVerdict {
  const granted = grants.filter((grant) => grant.startsWith(READ_GRANT)).map((grant) => grant.slice(READ_GRANT.length));
  // Ignore a granted path that has since become a symlink, because it no longer leads to what the user approved.
  const added = [...roots.added, ...granted.filter((each) => realPath(each) === each)];
  const real = realPath(path);
  const always = isInBelayHome(real, roots) ? undefined : { label: `reading ${real}`, grants: [READ_GRANT + real] };
  if (!isInside(path, { ...roots, added })) return ask('Read outside the workspace?', path, always);
  // The user attached this exact file, or answered "always" for it.
  const isApproved =
    added.includes(real) || (roots.folder !== roots.workspace && contains(realPath(roots.folder), real));
  if (isApproved || !(isSecretFile(path) || isSecretFile(real))) return { decision: 'allow' };
  return ask('Read a file that holds secrets?', path, always);
}

export function checkWrite(path: string, roots: WorkspaceRoots, grants: readonly string[]): DefaultVerdict {
  const real = realPath(path);
  const root = findRoot(path, roots);
  const found = classifyPath(path, root, roots);
  if (found.kind === 'protected') return ask(WRITE_TITLES.protected(found.name), path);
  if ((root && found.kind === 'recorded') || grants.includes(WRITE_GRANT + real)) return { decision: 'allow' };
  const title = found.kind === 'recorded' ? 'Write outside the workspace?' : WRITE_TITLES[found.kind](found.name);
  return ask(
    title,
    path,
    isInBelayHome(real, roots) ? undefined : { label: `writing ${real}`, grants: [WRITE_GRANT + real] },
  );
}

function isInBelayHome(real: string, roots: WorkspaceRoots): boolean {
  return contains(realPath(roots.belayHome), real);
}

function ask(title: string, path: string, always?: AlwaysOffer): DefaultVerdict {
  return { decision: 'ask', title, subject: formatPath(path), ...(always && { always }) };
}

export function formatPath(path: string, real: string = realPath(path)): string {
  return path === real ? path : `${path} → ${real}`;
}

/** Resolves a path that the user typed, relative to the workspace. */
export function resolveTypedPath(typed: string, { workspace, userHome }: WorkspaceRoots): string {
  return resolve(workspace, expandHome(typed, userHome));
}
