// Works out which paths of the workspace commands must not change (W1).
import { join } from 'node:path';
import {
  contains,
  type GitFolders,
  isRebuildable,
  pathsThatGitRuns,
  realPath,
  type WorkspaceRoots,
  walk,
} from '@belay/workspace';
import type { Profile } from './profile.ts';
import { type Findings, type Scanner, tryList, tryLstat } from './scan.ts';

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
  scanner: Scanner,
  roots: WorkspaceRoots,
  git: GitFolders | undefined,
  { unrecorded, rules }: Pick<Profile, 'unrecorded' | 'rules'>,
): Promise<WorkspaceState> {
  const { workspace, belayHome } = roots;
  const leftOut = new Set(unrecorded);
  const rebuildable = new Set(
    unrecorded?.filter((path) => tryLstat(path)?.isDirectory() && isRebuildable(Buffer.from(path), true)),
  );
  // An unrecorded folder is read-only as a whole, but a policy may forbid reading something in it.
  const isSkipped = (folder: string): boolean =>
    folder === belayHome || (rules.judge ? rebuildable : leftOut).has(folder);
  const findings = await scanner.scan(workspace, rules, isSkipped);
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
  const isProtected =
    unrecorded && unrecoverable.length <= MAX_UNRECOVERABLE && !unrecoverable.join().includes('\ufffd');
  return {
    findings,
    protectedPaths: [...new Set([...findings.protectedPaths, ...[...runByGit, ...rules.files].filter(isProtectable)])],
    unrecoverable: isProtected ? unrecoverable : undefined,
  };
}

/** pnpm, bun, uv and conda install packages as hard links, through which a write would change the user's store. */
function findLinkedPackages(folder: string): string[] {
  const pythons = tryList(join(folder, 'lib')).map(({ name }) => join(folder, 'lib', name, 'site-packages'));
  const stores = folder.endsWith('/node_modules') ? [join(folder, '.pnpm'), folder] : pythons;
  return stores.filter((store) => tryLstat(store)?.isDirectory() && isMostlyLinked(store)).slice(0, 1);
}

function isMostlyLinked(folder: string): boolean {
  let [entries, files, linked] = [0, 0, 0];
  for (const { path, isFolder } of walk(
    Buffer.from(folder),
    (_, entry) => entry.isSymbolicLink() || entry.name.startsWith('.') || entry.name === '__pycache__',
  )) {
    if (++entries > SAMPLED_ENTRIES || files === SAMPLED_FILES) break;
    if (isFolder) continue;
    files++;
    if ((tryLstat(path.toString())?.nlink ?? 1) > 1) linked++;
  }
  return linked > files / 2;
}
