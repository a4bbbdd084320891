// Updates one of a snapshot repository's git indexes from the workspace. Only changed files are checked and read.
import { join } from 'node:path';
import { readRecord, replaceFile } from '@belay/home';
import * as z from 'zod/mini';
import { createStatReader, type FileName, joinName } from '../files/file-name.ts';
import { canRecord } from '../files/read-current.ts';
import { createUnchangedCheck } from '../files/timestamps.ts';
import { awaitAll, type Git } from '../git/git.ts';
import { MAX_NEW_MIB, MIB } from '../limits.ts';
import { refusals } from '../refusals.ts';
import { EMPTY_TREE, type IndexName } from '../store/snapshot-repo.ts';
import type { WorkspaceContext } from '../store/workspace-queue.ts';
import { timeSlice } from '../time-slice.ts';

/** More new files than this are written as one pack, which is several times faster and smaller than loose objects. */
const PACK_THRESHOLD = 500;
/** Git's batched fsync fails on a pack whose first file is empty or a symlink. */
const PACK_FLAGS = ['-c', 'core.bigFileThreshold=1', '-c', 'core.fsyncMethod=fsync'];
/** Git compares times in whole seconds, so it misses a `chmod` that comes this soon after another change. */
const RECENT_MS = 2000;
/** Reading this many files' timestamps blocks the engine for about as long as it takes to start git. */
const MAX_CHECKED_WITHOUT_GIT = 5000;

/** Stored beside an index: the digest of the policies that its files passed, and the permissions that git omits. */
const metadataSchema = z.object({
  policies: z.string(),
  usual: z.int(),
  modes: z.array(z.tuple([z.string(), z.int()])),
  recent: z.array(z.string()),
});

/** A set of files as they were at one moment. */
export interface RecordedFiles {
  readonly tree: string;
  /** The permissions of every file that is not in `modes`. An executable file has the execute bits as well. */
  readonly usual?: number;
  readonly modes: readonly (readonly [FileName, number])[];
}

export interface IndexUpdate {
  readonly recorded: RecordedFiles;
  readonly forbidden: readonly FileName[];
  /** Files that are too large or unreadable. */
  readonly missed: readonly FileName[];
  /** The total size of the files that were read. */
  readonly bytes: number;
  /** Returns true only if neither the index nor any file in it has changed since the update. */
  isCurrent(): Promise<boolean>;
}

export const NO_FILES: RecordedFiles = { tree: EMPTY_TREE, modes: [] };

export const NO_UPDATE: IndexUpdate = {
  recorded: NO_FILES,
  forbidden: [],
  missed: [],
  bytes: 0,
  isCurrent: async () => true,
};

export const withExecute = (permissions: number): number => permissions | ((permissions & 0o444) >> 2);

export class FileIndex {
  /** The indexed files that have not changed. The caller deletes from this set each file that is to stay indexed. */
  readonly untouched: Promise<Set<FileName>>;
  readonly #held: Promise<FileName[]>;
  readonly #touched: Promise<FileName[]>;
  readonly #context: WorkspaceContext;
  readonly #name: IndexName;
  readonly #git: Git;
  readonly #metadataFile: string;
  readonly #began = Date.now();
  readonly #metadata: z.infer<typeof metadataSchema> | undefined;

  constructor(context: WorkspaceContext, name: IndexName) {
    const { repo, filter, signal } = context;
    this.#context = context;
    this.#name = name;
    this.#git = repo.withIndex(name).with({ signal });
    this.#metadataFile = join(repo.root, `${name}.json`);
    const metadata = readRecord(this.#metadataFile, metadataSchema);
    if (metadata?.policies !== filter.digest) repo.dropIndexes(name);
    this.#metadata = repo.hasIndex(name) ? metadata : undefined;
    const query = async (args: string[]): Promise<FileName[]> => (this.#metadata ? this.#git.records(args) : []);
    this.#touched = query(['diff-files', '-z', '--name-only']);
    this.#held = query(['ls-files', '-z']);
    this.untouched = awaitAll([this.#held, this.#touched]).then(([held, touched]) => {
      const rest = new Set(held);
      for (const each of touched) rest.delete(each);
      return rest;
    });
  }

  /** Adds these files to the index, and removes the files that remain in `untouched`. */
  async update(files: readonly FileName[]): Promise<IndexUpdate> {
    if (!this.#metadata && files.length === 0) return NO_UPDATE;
    const stale = [...(await this.#touched), ...(await this.untouched)];
    const { fresh, ...classified } = await this.#classify(files);
    const { recent, ...permissions } = await this.#savePermissions(stale, fresh);
    const git = this.#git;
    if (stale.length > 0) await git.run(['update-index', '--force-remove', '-z', '--stdin'], stale);
    if (fresh.length > 0) {
      const packing = fresh.length > PACK_THRESHOLD && (await canPack(git)) ? PACK_FLAGS : [];
      await git.run([...packing, 'update-index', '--add', '--remove', '--replace', '-z', '--stdin'], fresh);
    }
    const tree = await git.run(['write-tree']);
    if (tree === EMPTY_TREE) this.#context.repo.dropIndexes(this.#name);
    const isCurrent = this.#createCurrentCheck(fresh.concat(await this.#held), recent);
    return { recorded: { tree, ...permissions }, ...classified, isCurrent };
  }

  #createCurrentCheck(all: readonly FileName[], recent: readonly FileName[]): () => Promise<boolean> {
    const { workspace, repo } = this.#context;
    const git = repo.withIndex(this.#name);
    // Another conversation may update the index in the meantime.
    const isSameIndex = createUnchangedCheck([join(repo.root, this.#name)]);
    const needsGit = all.length > MAX_CHECKED_WITHOUT_GIT;
    const paths = (needsGit ? recent : all).map((name) => joinName(workspace, name));
    const areSame = createUnchangedCheck(paths, this.#began);
    return async () =>
      isSameIndex() && areSame() && (!needsGit || (await git.tryRun(['diff-files', '--quiet'])) !== undefined);
  }

  async #classify(
    names: readonly FileName[],
  ): Promise<Omit<IndexUpdate, 'recorded' | 'isCurrent'> & { fresh: FileName[] }> {
    const { workspace, filter } = this.#context;
    const classified = { fresh: [] as FileName[], forbidden: [] as FileName[], missed: [] as FileName[], bytes: 0 };
    const stat = createStatReader(workspace);
    for await (const name of timeSlice(names, this.#context.signal)) {
      try {
        const stats = stat(name);
        if (!stats || stats.isDirectory()) continue;
        if (filter.forbids(name)) classified.forbidden.push(name);
        else if (stats.isSymbolicLink()) classified.fresh.push(name);
        else if (!canRecord(joinName(workspace, name), stats)) classified.missed.push(name);
        else {
          classified.fresh.push(name);
          classified.bytes += stats.size;
        }
      } catch {
        classified.missed.push(name);
      }
      if (classified.bytes > MAX_NEW_MIB * MIB) throw refusals.tooManyBytes();
    }
    return classified;
  }

  /** Saves the permissions before the index changes, so that after a crash the same files are examined again. */
  async #savePermissions(
    stale: readonly FileName[],
    fresh: readonly FileName[],
  ): Promise<Omit<RecordedFiles, 'tree'> & { recent: FileName[] }> {
    const stat = createStatReader(this.#context.workspace);
    const gone = new Set(stale);
    const found = new Map<FileName, number>();
    const recent: FileName[] = [];
    const again = this.#metadata?.recent.filter((name) => !gone.has(name)) ?? [];
    for await (const name of timeSlice([...again, ...fresh], this.#context.signal)) {
      const stats = stat(name);
      if (stats?.isFile()) found.set(name, stats.mode & 0o777);
      if (stats && stats.ctimeMs > this.#began - RECENT_MS) recent.push(name);
    }
    const usual = this.#metadata?.usual ?? findCommonestMode(found.values());
    const modes = new Map(this.#metadata?.modes.filter(([name]) => !gone.has(name) && !found.has(name)));
    for (const [name, mode] of found) if (mode !== usual && mode !== withExecute(usual)) modes.set(name, mode);
    const json = JSON.stringify({ policies: this.#context.filter.digest, usual, modes: [...modes], recent });
    if (json !== JSON.stringify(this.#metadata)) replaceFile(this.#metadataFile, json);
    return { usual, modes: [...modes], recent };
  }
}

function findCommonestMode(modes: Iterable<number>): number {
  const groups = [...Map.groupBy(modes, (mode) => mode & 0o666)];
  return groups.sort(([, one], [, other]) => other.length - one.length)[0]?.[0] ?? 0o644;
}

/** Before version 2.37, git would write a separate pack for each file. */
async function canPack(git: Git): Promise<boolean> {
  return (await git.run(['version'])).localeCompare('git version 2.37', 'en', { numeric: true }) >= 0;
}
