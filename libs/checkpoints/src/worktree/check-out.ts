// Fills a new worktree and its submodules from the checkout that it is made from. It needs no network, and runs no hook
// or filter, since those are programs that a command in the sandbox may have changed.
import { existsSync, mkdirSync, readdirSync, writeFileSync } from 'node:fs';
import { copyFile } from 'node:fs/promises';
import { dirname, join } from 'node:path';
import type { Environment } from '@belay/home';
import { contains } from '@belay/workspace';
import { createStatReader, decodeName, type FileName } from '../files/file-name.ts';
import { formatNames } from '../format.ts';
import { Git, undefinedOnFailure } from '../git/git.ts';
import { MAX_FILES } from '../limits.ts';
import { type CheckoutPair, mirrorFiles, removeFile } from './copy-files.ts';

const SUBMODULE_MODE = '160000';

interface CheckOutOptions extends CheckoutPair {
  readonly settings: Environment;
  /** Whether a submodule gets the commit that it has in `from`, instead of the one that the repository records. */
  readonly followsSource: boolean;
  selectForbidden(names: readonly FileName[]): Promise<ReadonlySet<FileName>>;
  warn(sentence: string): void;
}

/** The top checkout or one of its submodules. `prefix` is its path in the top one, with a final slash. */
export interface Repository extends CheckoutPair {
  readonly prefix: FileName;
  readonly source: Git;
  readonly target: Git;
  selectForbidden(names: readonly FileName[]): Promise<ReadonlySet<FileName>>;
}

interface IndexEntry {
  readonly name: FileName;
  readonly mode: string;
  readonly hash: string;
}

/** Checks out the commit that `to` is on. Returns that repository, and each submodule that was checked out in it. */
export async function checkOut(options: CheckOutOptions, prefix: FileName = ''): Promise<Repository[]> {
  const repository = await openRepository(options, prefix);
  const { target } = repository;
  await target.run(['reset', '--hard', '--quiet', '--no-recurse-submodules']);
  const entries = await listIndex(target);
  const files = entries.filter(({ mode }) => mode !== SUBMODULE_MODE);
  await copyFiltered(repository, files, options.warn);
  const withheld = (await withholdForbidden(repository, files)).map((name) => prefix + name);
  if (withheld.length > 0)
    options.warn(`A policy forbids ${formatNames(withheld)}, so the worktree does not have that.`);
  return [repository, ...(await checkOutSubmodules(repository, options, entries))];
}

export async function openRepository(options: CheckOutOptions, prefix: FileName): Promise<Repository> {
  const [from, to] = [join(options.from, decodeName(prefix)), join(options.to, decodeName(prefix))];
  const open = (folder: string): Promise<Git> => Git.withUserConfig(folder, options.settings).withoutFilters();
  const [source, target] = [await open(from), await open(to)];
  const selectForbidden = async (names: readonly FileName[]): Promise<Set<FileName>> => {
    const forbidden = await options.selectForbidden(names.map((name) => prefix + name));
    return new Set(names.filter((name) => forbidden.has(prefix + name)));
  };
  return { from, to, prefix, source, target, selectForbidden };
}

export async function checkOutSubmodules(
  repository: Repository,
  options: CheckOutOptions,
  index?: readonly IndexEntry[],
): Promise<Repository[]> {
  const { prefix, target } = repository;
  const repositories: Repository[] = [];
  for (const entry of (index ?? (await listIndex(target))).filter(({ mode }) => mode === SUBMODULE_MODE)) {
    if (await cloneSubmodule(repository, entry, options))
      repositories.push(...(await checkOut(options, `${prefix}${entry.name}/`)));
  }
  return repositories;
}

/** Copies the staged changes and the uncommitted files. Returns the nested repositories, which it leaves out. */
export async function copyUncommitted(repository: Repository): Promise<FileName[]> {
  const { source, target, prefix, selectForbidden } = repository;
  const changed = await source.records(['diff-index', '-z', '--name-only', '--ignore-submodules=all', 'HEAD', '--']);
  const untracked = await source.records(['ls-files', '-z', '--others', '--exclude-standard'], MAX_FILES);
  // Git does not look at a file that is marked `assume-unchanged` or `skip-worktree`.
  const marked = (await source.records(['ls-files', '-z', '-v'])).flatMap((each) =>
    /^[a-zS] /.test(each) ? each.slice(2) : [],
  );
  const files = [...changed, ...marked, ...untracked].filter((name) => !name.endsWith('/'));
  const forbidden = await selectForbidden(files);
  await mirrorFiles(
    repository,
    files.filter((name) => !forbidden.has(name)),
  );
  const gitFolder = ['rev-parse', '--absolute-git-dir'];
  const [from, to] = [await source.run(gitFolder), await target.run(gitFolder)];
  for (const name of readdirSync(from)) {
    if (/^(index|sharedindex\.\w+)$/.test(name)) await copyFile(join(from, name), join(to, name));
  }
  await withholdForbidden(repository, await listIndex(target));
  return untracked.filter((name) => name.endsWith('/')).map((name) => prefix + name);
}

async function listIndex(git: Git): Promise<IndexEntry[]> {
  return (await git.records(['ls-files', '-z', '--stage'])).map((record) => {
    const [mode = '', hash = ''] = record.split(' ', 2);
    return { mode, hash, name: record.slice(record.indexOf('\t') + 1) };
  });
}

/** A filter such as Git LFS has already produced these files in the source, so they are copied from there. */
async function copyFiltered(
  repository: Repository,
  files: readonly IndexEntry[],
  warn: (sentence: string) => void,
): Promise<void> {
  const { from, to, prefix, target } = repository;
  if ((await target.tryRun(['config', '--get-regexp', '^filter\\..*\\.(smudge|process)$'])) === undefined) return;
  const names = files.map(({ name }) => name);
  const attributes = await target.records(['check-attr', '-z', '--stdin', 'filter'], Infinity, names);
  const isCheckedOut = createStatReader(to);
  const filtered = files.filter(({ name }, at) => attributes[at * 3 + 2] !== 'unspecified' && isCheckedOut(name));
  if (filtered.length === 0) return;
  const stat = createStatReader(from);
  const { copied = [], raw = [] } = Object.groupBy(filtered, ({ name }) => (stat(name)?.isFile() ? 'copied' : 'raw'));
  await mirrorFiles(
    repository,
    copied.map(({ name }) => name),
  );
  // This clears the sizes in the index. Otherwise git would call the files modified without comparing them.
  const records = copied.map(({ mode, hash, name }) => `${mode} ${hash}\t${name}`);
  await target.run(['update-index', '-z', '--index-info'], records);
  if (raw.length === 0) return;
  const list = formatNames(raw.map(({ name }) => prefix + name));
  warn(`Git's filters were not run, so these are as the repository stores them: ${list}.`);
}

async function withholdForbidden(
  { to, target, selectForbidden }: Repository,
  entries: readonly IndexEntry[],
): Promise<FileName[]> {
  const withheld = [...(await selectForbidden(entries.map(({ name }) => name)))];
  for (const name of withheld) removeFile(to, name);
  // Otherwise git would report the withheld files as deleted, and the next commit might delete them.
  if (withheld.length > 0) await target.run(['update-index', '--skip-worktree', '-z', '--stdin'], withheld);
  return withheld;
}

/** Lays the clone out as `git submodule update` would. Returns false if the submodule is left empty. */
async function cloneSubmodule(
  { from, to, prefix, target, selectForbidden }: Repository,
  { name, hash }: IndexEntry,
  { settings, followsSource, warn }: CheckOutOptions,
): Promise<boolean> {
  const [sourcePath, path] = [join(from, decodeName(name)), join(to, decodeName(name))];
  const isFolderInBoth = [from, to].every((top) => createStatReader(top)(name)?.isDirectory());
  if (!isFolderInBoth || !existsSync(join(sourcePath, '.git'))) return false;
  if ((await selectForbidden([name])).size > 0) return false;
  const source = Git.withUserConfig(sourcePath, settings);
  const commit = await source.tryRun(['rev-parse', '--verify', `${followsSource ? 'HEAD' : hash}^{commit}`]);
  const modules = join(await target.run(['rev-parse', '--absolute-git-dir']), 'modules');
  const gitFolder = join(modules, await findSubmoduleName(target, name));
  if (!commit || !contains(modules, gitFolder) || existsSync(gitFolder)) {
    warn(`The submodule ${formatNames([prefix + name])} could not be copied: run \`git submodule update --init\`.`);
    return false;
  }
  mkdirSync(dirname(gitFolder), { recursive: true });
  const clone = [
    'clone',
    '--quiet',
    '--no-checkout',
    '--template=',
    '--origin=origin',
    '--separate-git-dir',
    gitFolder,
  ];
  await target.with({ config: ['protocol.file.allow=always'] }).run([...clone, '--', sourcePath, path]);
  // Without a template these are missing, and the sandbox can only protect what exists.
  for (const folder of ['hooks', 'info']) mkdirSync(join(gitFolder, folder), { recursive: true });
  writeFileSync(join(gitFolder, 'HEAD'), `${commit}\n`);
  const url = await source.tryRun(['config', '--get', 'remote.origin.url']);
  if (url) await Git.withUserConfig(path, settings).run(['config', '--', 'remote.origin.url', url]);
  return true;
}

async function findSubmoduleName(git: Git, path: FileName): Promise<string> {
  const args = ['config', '-z', '--blob', 'HEAD:.gitmodules', '--get-regexp', '^submodule\\..*\\.path$'];
  const record = (await undefinedOnFailure(git.records(args)))?.find((each) => each.endsWith(`.path\n${path}`));
  return decodeName(record?.slice('submodule.'.length, -`.path\n${path}`.length) ?? path);
}
