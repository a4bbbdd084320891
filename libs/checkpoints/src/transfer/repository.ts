// Reads what both ends of a move need to know about a git repository. Nothing is written.
import { existsSync, readFileSync } from 'node:fs';
import { join } from 'node:path';
import type { Change, Version } from '../files/change.ts';
import type { FileName } from '../files/file-name.ts';
import type { Git } from '../git/git.ts';
import { MAX_COMMITS, MAX_TRACKED_FILES, MAX_UNCOMMITTED_FILES } from './limits.ts';
import { transferRefusals, whenTooMany } from './refusals.ts';
import type { RepositoryDescription } from './schemas.ts';
import { fromLines, toLines } from './scratch-repo.ts';

const MAX_WALKED_COMMITS = 20_000;
const MAX_ROOTS = 16;
/** Each commit that is offered is this much further back than the last, so at most 3% too many commits are sent. */
const SPACING = 1.03;

export type Traits = Pick<RepositoryDescription, 'format' | 'shallow' | 'isPartial' | 'autocrlf'>;

/** `repository` is the git folder that its worktrees share. */
export async function readTraits(git: Git, repository: string): Promise<Traits> {
  const promisor = await git.tryRun(['config', '--get-regexp', '^(remote\\..*\\.promisor|extensions\\.partialclone)$']);
  const autocrlf = (await git.tryRun(['config', '--get', 'core.autocrlf']))?.toLowerCase() ?? '';
  return {
    format: (await git.run(['rev-parse', '--show-object-format'])) === 'sha256' ? 'sha256' : 'sha1',
    shallow: readShallow(repository),
    isPartial: promisor !== undefined,
    autocrlf: autocrlf === 'input' ? 'input' : /^(true|yes|on|1)$/.test(autocrlf) ? 'true' : 'false',
  };
}

function readShallow(repository: string | undefined): string[] {
  const path = repository && join(repository, 'shallow');
  return path && existsSync(path) ? fromLines(readFileSync(path, 'utf8')) : [];
}

/** Lists the commits from which another clone can tell how much of this history it has. */
export async function sampleHistory(git: Git, head: string): Promise<string[]> {
  const all = fromLines(await git.run(['rev-list', `--max-count=${MAX_WALKED_COMMITS}`, head, '--']));
  const roots = fromLines(await git.run(['rev-list', '--max-parents=0', head, '--'])).slice(-MAX_ROOTS);
  const sample: string[] = [];
  for (let at = 0; at < all.length; at = Math.floor(at * SPACING) + 1) sample.push(all[at] ?? head);
  return [...new Set([...sample, ...roots])].slice(0, MAX_COMMITS);
}

/** Returns those of these commits that the repository has, in the same order. */
export async function selectKnown(git: Git, commits: readonly string[]): Promise<string[]> {
  const answer = await git.run(['cat-file', '--batch-check=%(objectname) %(objecttype)'], toLines(commits));
  return [...answer.matchAll(/^(\w+) commit$/gm)].map(([, hash = '']) => hash);
}

interface TreeFile extends Version {
  readonly name: FileName;
  /** Undefined for a submodule, and for a file that a partial clone lacks. */
  readonly size: number | undefined;
}

export async function listTree(git: Git, tree: string): Promise<TreeFile[]> {
  const records = await git
    .records(['ls-tree', '-r', '-z', '--long', tree], MAX_TRACKED_FILES + MAX_UNCOMMITTED_FILES)
    .catch(whenTooMany(transferRefusals.tooManyTracked()));
  return records.map((record) => {
    const [, mode = '', hash = '', size, name = ''] = /^(\d+) \w+ (\w+) +(?:(\d+)|\S+)\t(.*)$/s.exec(record) ?? [];
    return { name, mode, hash, size: size === undefined ? undefined : Number(size) };
  });
}

/** Runs `diff-tree` or `diff-index`. */
export async function readRawDiff(git: Git, command: string, args: readonly string[]): Promise<Change[]> {
  const records = await git.records([command, '-r', '-z', '--no-renames', '--ignore-submodules=none', ...args, '--']);
  const toVersion = (mode = '', hash = ''): Change['to'] => (Number(mode) === 0 ? undefined : { mode, hash });
  return records.flatMap((record, at) => {
    if (at % 2 === 1) return [];
    const [fromMode, toMode, fromHash, toHash] = record.slice(1).split(' ');
    return { name: records[at + 1] ?? '', from: toVersion(fromMode, fromHash), to: toVersion(toMode, toHash) };
  });
}
