// Gives a new folder the repository, index and files that a pack describes. No hook or filter runs.
import { chmodSync, mkdirSync, readdirSync, rmdirSync, rmSync } from 'node:fs';
import { join } from 'node:path';
import { createStatReader, type FileName, joinName, listParents } from '../files/file-name.ts';
import type { Git } from '../git/git.ts';
import { timeSlice } from '../time-slice.ts';
import { removeFile } from '../worktree/copy-files.ts';
import { keepSafeRemotes } from './remotes.ts';
import { readRawDiff } from './repository.ts';
import type { PackContents, RepositoryDescription } from './schemas.ts';
import { type ScratchRepo, toLines, writeShallow } from './scratch-repo.ts';

/** The only configuration that crosses is the remotes, the upstream and how line endings are converted. */
export async function createRepository(git: Git, path: string, described: RepositoryDescription): Promise<void> {
  await git.run(['init', '--quiet', '--template=', `--object-format=${described.format}`]);
  // Without a template these are missing, and the sandbox can only protect what exists.
  for (const folder of ['hooks', 'info']) mkdirSync(join(path, '.git', folder), { recursive: true });
  writeShallow(join(path, '.git'), described.shallow);
  await git.run(['config', 'core.autocrlf', described.autocrlf]);
  for (const { name, url } of keepSafeRemotes(described.remotes)) {
    await git.run(['remote', 'add', '--', name, url]);
    if (!described.isPartial) continue;
    await git.run(['config', `remote.${name}.promisor`, 'true']);
    await git.run(['config', `remote.${name}.partialCloneFilter`, 'blob:none']);
  }
}

export async function createRefs(
  git: Git,
  branch: string,
  head: string | undefined,
  { refs }: PackContents,
): Promise<void> {
  const allowed = refs.filter(([name]) => /^refs\/(tags|remotes)\/[^\s\p{C}]+$/u.test(name));
  const all = head ? [...allowed, [`refs/heads/${branch}`, head]] : [];
  await git.run(['update-ref', '--stdin'], toLines(all.map(([name, hash]) => `create ${name} ${hash}`)));
  await git.run(['symbolic-ref', 'HEAD', `refs/heads/${branch}`]);
}

/** Does nothing if the repository does not know that remote branch. */
export async function setUpstream(git: Git, branch: string, { upstream }: PackContents): Promise<void> {
  if (!upstream) return;
  await git.tryRun(['branch', `--set-upstream-to=refs/remotes/${upstream.remote}/${upstream.branch}`, '--', branch]);
}

/** Checks out the staged files, with the line endings that this repository gives them. */
export async function checkOutStaged(git: Git, { staged, absent }: PackContents): Promise<void> {
  // A new worktree inherits the patterns of a sparse clone, by which git would later delete files that have arrived.
  rmSync(join(await git.run(['rev-parse', '--absolute-git-dir']), 'info', 'sparse-checkout'), { force: true });
  await git.run(['read-tree', '--no-recurse-submodules', staged]);
  const left = new Set(absent);
  const names = (await git.records(['ls-files', '-z'])).filter((name) => !left.has(name));
  await git.run(['checkout-index', '--index', '-z', '--stdin'], names);
}

/** Writes the files that differ from the index, byte for byte. */
export async function writeUnstaged(scratch: ScratchRepo, path: string, contents: PackContents): Promise<void> {
  const changes = await readRawDiff(scratch.git, 'diff-tree', [contents.staged, contents.files]);
  for await (const { name, from } of timeSlice(changes)) if (from) removeWithEmptyFolders(path, name);
  await scratch.fillIndex(
    undefined,
    changes.flatMap(({ name, to }) => (to ? [[name, to]] : [])),
  );
  await scratch.git.run(['checkout-index', '--all', '--force']);
  const stat = createStatReader(path);
  for await (const name of timeSlice(contents.ownerOnly)) {
    const stats = stat(name);
    if (stats?.isFile()) chmodSync(joinName(path, name), stats.mode & 0o700);
  }
}

export async function restoreMarks(
  git: Git,
  path: string,
  { intended, skipped, assumed }: PackContents,
): Promise<void> {
  const stat = createStatReader(path);
  const present = intended.filter((name) => stat(name));
  const add = ['--literal-pathspecs', 'add', '--intent-to-add', '--force', '--pathspec-from-file=-'];
  if (present.length > 0) await git.run([...add, '--pathspec-file-nul'], present);
  if (skipped.length > 0) await git.run(['update-index', '--skip-worktree', '-z', '--stdin'], skipped);
  if (assumed.length > 0) await git.run(['update-index', '--assume-unchanged', '-z', '--stdin'], assumed);
}

function removeWithEmptyFolders(root: string, name: FileName): void {
  if (!createStatReader(root)(name)) return;
  removeFile(root, name);
  for (const folder of listParents(name).reverse()) {
    if (readdirSync(joinName(root, folder)).length > 0) return;
    rmdirSync(joinName(root, folder));
  }
}
