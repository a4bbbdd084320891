// Works out which paths of the workspace commands must not change (W1).

import { basename, join } from 'node:path';
import {
  contains,
  type GitFolders,
  isRebuildable,
  pathsThatGitRuns,
  realPath,
  tryList,
  tryLstat,
  type WorkspaceRoots,
  walk,
} from '@belay/workspace';
import type { WorkspaceView } from './profile.ts';
import type { Findings, Scanner } from './scan.ts';

/** Each mount slows every command: 100 add about 50 ms, and 1,000 add 1.7 s. */
const MAX_UNRECOVERABLE = 150;
const SAMPLED_FILES = 30;
const SAMPLED_ENTRIES = 2_000;

export interface WorkspaceState {
  readonly findings: Findings;
  /** What runs by itself or configures an agent, as it is named in the workspace. */
  readonly protectedPaths: readonly string[];
  /** What /undo could not bring back. Undefined if that is not known, or is too much to protect. */
  readonly unrecoverable: readonly string[] | undefined;
}

export async function readWorkspaceState(
  getScanner: (folder: string) => Scanner,
  roots: WorkspaceRoots,
  git: GitFolders | undefined,
  { unrecorded, rules }: WorkspaceView,
): Promise<WorkspaceState> {
  const { workspace, belayHome } = roots;
  const leftOut = new Set(unrecorded);
  const rebuildable = new Set(
    unrecorded?.filter((path) => tryLstat(path)?.isDirectory() && isRebuildable(Buffer.from(path), true)),
  );
  const isSkipped = (folder: string): boolean => folder === belayHome || leftOut.has(folder);
  const findings = await getScanner(workspace).scan(workspace, rules, isSkipped);
  // The skipped folders are writable or read-only as a whole, but a policy may forbid reading something in one.
  for (const folder of rules.judge ? new Set([...leftOut, ...findings.toolFolders]) : []) {
    if (!tryLstat(folder)?.isDirectory() || folder === belayHome || holdsOnlyPackages(folder)) continue;
    const inner = await getScanner(folder).scan(folder, rules, (each) => each === belayHome);
    for (const [path, rule] of inner.rules) findings.rules.set(path, rule);
  }
  const runByGit = git ? pathsThatGitRuns(git.checkout, roots).map(realPath) : [];
  const isProtectable = (path: string): boolean =>
    contains(workspace, path) && path !== workspace && !contains(join(workspace, '.git'), path) && !!tryLstat(path);
  const unrecoverable = [
    ...[...leftOut].filter(
      (path) => !rebuildable.has(path) && !findings.toolFolders.includes(path) && !findings.sockets.includes(path),
    ),
    ...findings.hardLinks,
    ...[...new Set([...rebuildable, ...findings.toolFolders])].flatMap(findLinkedPackages),
  ];
  // A name that is not UTF-8 cannot be given to the sandbox.
  const canProtectAll =
    unrecorded && unrecoverable.length <= MAX_UNRECOVERABLE && !unrecoverable.join().includes('\ufffd');
  return {
    findings,
    protectedPaths: [...new Set([...findings.protectedPaths, ...[...runByGit, ...rules.files].filter(isProtectable)])],
    unrecoverable: canProtectAll ? unrecoverable : undefined,
  };
}

const holdsOnlyPackages = (folder: string): boolean =>
  ['node_modules', '__pycache__', '.tox', '.git'].includes(basename(folder)) || listSitePackages(folder).length > 0;

const listSitePackages = (folder: string): string[] =>
  tryList(join(folder, 'lib'))
    .map(({ name }) => join(folder, 'lib', name, 'site-packages'))
    .filter((path) => tryLstat(path)?.isDirectory());

/** pnpm, bun, uv and conda install packages as hard links, through which a write would change the user's store. */
function findLinkedPackages(folder: string): string[] {
  if (basename(folder) !== 'node_modules')
    return listSitePackages(folder).filter((packages) => hasLinkedFile(packages, /\.dist-info$/, 'METADATA'));
  const store = join(folder, '.pnpm');
  if (tryLstat(store)?.isDirectory()) return isMostlyLinked(store) ? [store] : [];
  const scopes = tryList(folder).flatMap(({ name }) => (name.startsWith('@') ? join(folder, name) : []));
  return [folder, ...scopes].some((packages) => hasLinkedFile(packages, /^[^.@]/, 'package.json')) ? [folder] : [];
}

const isLinked = (path: string): boolean => (tryLstat(path)?.nlink ?? 1) > 1;

/** Looks at one file of each package, because a folder may mix linked packages with copied ones. */
const hasLinkedFile = (packages: string, pattern: RegExp, file: string): boolean =>
  tryList(packages).some(
    (entry) => entry.isDirectory() && pattern.test(entry.name) && isLinked(join(packages, entry.name, file)),
  );

function isMostlyLinked(folder: string): boolean {
  let [entries, files, linked] = [0, 0, 0];
  for (const { path, isFolder } of walk(
    Buffer.from(folder),
    (_, entry) => entry.isSymbolicLink() || entry.name.startsWith('.'),
  )) {
    if (++entries > SAMPLED_ENTRIES || files === SAMPLED_FILES) break;
    if (isFolder) continue;
    files++;
    if (isLinked(path.toString())) linked++;
  }
  return linked > files / 2;
}
