// Works out which paths of the workspace commands must not change (W1).

import { basename, join, relative } from 'node:path';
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
import { type Findings, SCAN_LIMIT, type Scanner } from './scan.ts';

/** Each mount slows every command: 100 add about 50 ms, and 1,000 add 1.7 s. */
const MAX_UNRECOVERABLE = 150;
const NAMED_PATHS = 3;
const SAMPLED_FILES = 30;
const SAMPLED_ENTRIES = 2_000;
const NO_CHECKPOINT = 'No checkpoint can be made of this workspace.';
const UNSEARCHED = `The workspace has over ${SCAN_LIMIT}, so a repository or a file that runs by itself deep inside it cannot be kept read-only.`;

export interface WorkspaceState {
  readonly findings: Findings;
  /** What runs by itself or configures an agent, as it is named in the workspace. */
  readonly protectedPaths: readonly string[];
  /** What /undo could not bring back. Undefined if that is not known, or is too much to protect. */
  readonly unrecoverable: readonly string[] | undefined;
  /** Why a command that may write the workspace could change one of those two kinds of path all the same. */
  readonly risk: string | undefined;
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
    ...[...new Set([...rebuildable, ...findings.toolFolders])].flatMap((folder) => [
      ...findLinkedPackages(folder),
      ...findEditableClones(folder),
    ]),
  ];
  const whyUnprotected = unrecorded ? explainUnprotected(unrecoverable, workspace) : NO_CHECKPOINT;
  return {
    findings,
    protectedPaths: [...new Set([...findings.protectedPaths, ...[...runByGit, ...rules.files].filter(isProtectable)])],
    unrecoverable: whyUnprotected ? undefined : unrecoverable,
    risk: [whyUnprotected, !findings.isComplete && UNSEARCHED].filter(Boolean).join(' ') || undefined,
  };
}

function explainUnprotected(paths: readonly string[], workspace: string): string | undefined {
  if (paths.length > MAX_UNRECOVERABLE) {
    const names = paths.slice(0, NAMED_PATHS).map((path) => relative(workspace, path));
    return `/undo does not cover ${paths.length} paths, such as ${names.join(', ')}, and only ${MAX_UNRECOVERABLE} can be kept read-only.`;
  }
  const unnamed = paths.find((path) => path.includes('\ufffd'));
  return (
    unnamed &&
    `/undo does not cover ${relative(workspace, unnamed)}, which cannot be kept read-only because its name is not UTF-8.`
  );
}

const holdsOnlyPackages = (folder: string): boolean =>
  ['node_modules', '__pycache__', '.tox', '.git'].includes(basename(folder)) || listSitePackages(folder).length > 0;

const listSitePackages = (folder: string): string[] =>
  tryList(join(folder, 'lib'))
    .map(({ name }) => join(folder, 'lib', name, 'site-packages'))
    .filter((path) => tryLstat(path)?.isDirectory());

/** `pip install -e git+URL` clones into the environment, and the user then works in that clone. */
function findEditableClones(folder: string): string[] {
  if (!tryLstat(join(folder, 'pyvenv.cfg'))) return [];
  const sources = tryList(join(folder, 'src')).map(({ name }) => join(folder, 'src', name));
  return sources.filter((path) => tryLstat(join(path, '.git')));
}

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
