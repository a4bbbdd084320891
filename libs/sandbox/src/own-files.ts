// Says what an outside agent may do with belay's own files: its keys, its stores, the engine's socket and the policies.
import { basename, dirname, join } from 'node:path';
import { type Home, makeFolder } from '@belay/home';
import { contains, realPath, type WorkspaceRoots } from '@belay/workspace';
import { type Layer, toLayers } from './layers.ts';

/** The agent's adapter, and the runtime that runs it. */
const PROGRAMS = ['agents', 'programs'];

/** Hides BELAY_HOME, apart from what the agent works with. */
export function coverHome(
  home: Home,
  roots: WorkspaceRoots,
  login: readonly string[],
  attached: readonly string[],
): Layer[] {
  const root = realPath(home.root);
  const used = [roots.workspace, ...roots.added, ...login].map(realPath);
  // The user has opened this very folder.
  if (used.includes(root)) return [];
  // These are made now, because files and links are put in them while the agent runs.
  const [folder, sshAgents] = [realPath(makeFolder(roots.folder)), realPath(makeFolder(home.sshAgents))];
  const writable = [folder, ...used.filter((path) => contains(root, path))];
  const isCovered = (path: string): boolean => contains(root, path) && !writable.some((outer) => contains(outer, path));
  const readable = [
    ...PROGRAMS.map((name) => join(root, name)),
    sshAgents,
    realPath(makeFolder(dirname(home.guardAddress))),
    ...attached.map(realPath).filter(isCovered),
  ];
  // A socket whose path would be too long is outside BELAY_HOME.
  const hidden = [...new Set([root, realPath(dirname(home.socket))])];
  return [...toLayers(hidden, 'none'), ...toLayers(readable, 'read'), ...toLayers(writable, 'write')];
}

/** A mount on a policy's folder keeps that from being moved away with the policy in it. */
export function protectPolicies(home: Home, files: readonly string[]): Layer[] {
  const folders = new Set(
    files.map(dirname).filter((folder) => basename(folder) === '.belay' || folder === realPath(home.root)),
  );
  return [...toLayers([...folders], 'write'), ...toLayers(files, 'read')];
}
