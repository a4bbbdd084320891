// A workspace's snapshot repository: a private git repository under BELAY_HOME that stores the recorded files.
import { existsSync, rmSync } from 'node:fs';
import { rm } from 'node:fs/promises';
import { join } from 'node:path';
import type { Environment } from '@belay/home';
import { makeFolder, replaceFile } from '@belay/home';
import { trustedPath, tryList } from '@belay/workspace';
import { asFile, type Change, FILE, type Version } from '../files/change.ts';
import type { FileName } from '../files/file-name.ts';
import { Git, undefinedOnFailure } from '../git/git.ts';
import { writeObject } from '../git/loose-objects.ts';
import { type KnownMerges, type MergeInputs, Merger } from './merger.ts';

const CONFIG = `[core]
bare = false
sharedRepository = 0600
protectNTFS = false
looseCompression = 1
fsync = objects,reference
fsyncMethod = batch
[pack]
threads = 1
windowMemory = 32m
`;
/** This overrides every .gitattributes file, so that git never converts a file's bytes. */
const ATTRIBUTES = '* -text -eol -ident -filter -working-tree-encoding !diff\n';
const ABSENT = '000000';
/** Git recognizes the empty tree without storing it. */
export const EMPTY_TREE = '4b825dc642cb6eb9a060e54bf8d69288fbee4904';
/** Neither index is called `index`, so the repository can also be used as an empty one when listing files. */
export const INDEXES = ['files', 'ignored'] as const;

export type IndexName = (typeof INDEXES)[number];

export interface Objects {
  readonly trees: ReadonlySet<string>;
  readonly blobs: ReadonlySet<string>;
}

export interface LineCount {
  readonly added: number;
  readonly removed: number;
}

export interface FileCount extends LineCount {
  readonly isBinary: boolean;
  readonly oldName?: FileName;
}

/** Needs exclusive access to the repository, which `WorkspaceQueue` provides. */
export class SnapshotRepo {
  readonly root: string;
  readonly #git: Git;
  readonly #scratchGit: Git;
  readonly #merger: Merger;
  /** By their entries. One operation often searches the same changes, and then counts or prints them. */
  readonly #trees = new Map<string, string>();
  #scratchUser: Promise<unknown> = Promise.resolve();

  constructor(
    root: string,
    workspace: string,
    settings: Environment,
    signal?: AbortSignal,
    merges: KnownMerges = new Map(),
  ) {
    this.root = root;
    const env = { GIT_DIR: root, GIT_WORK_TREE: workspace, GIT_CONFIG_NOSYSTEM: '1' };
    this.#git = new Git({ cwd: workspace, env: { PATH: trustedPath(settings, workspace), ...env }, signal });
    this.#scratchGit = this.withIndex('draft');
    this.#merger = new Merger(this, this.#git, merges);
    if (!existsSync(join(root, 'HEAD'))) this.#create();
    // These locks can only have been left by a git process that was killed.
    for (const index of [...INDEXES, 'draft']) rmSync(join(root, `${index}.lock`), { force: true });
  }

  withIndex(index: IndexName | 'draft'): Git {
    return this.#git.with({ env: { GIT_INDEX_FILE: join(this.root, index) } });
  }

  hasIndex(index: IndexName): boolean {
    return existsSync(join(this.root, index));
  }

  /** Deleting an index is safe, because it is only a cache of the workspace as it was last recorded. */
  dropIndexes(...indexes: IndexName[]): void {
    for (const index of indexes.length > 0 ? indexes : INDEXES) rmSync(join(this.root, index), { force: true });
  }

  /** Deletes the half-written packs that git leaves when it is stopped. */
  dropPartialPacks(): void {
    const packs = join(this.root, 'objects', 'pack');
    for (const { name } of tryList(packs)) if (name.startsWith('tmp_')) rmSync(join(packs, name), { force: true });
  }

  put(bytes: Uint8Array): string {
    return writeObject(this.root, bytes);
  }

  /** Far quicker than `put` for many blobs. If `blobs` fails, those that it gave until then are still stored. */
  async putAll(blobs: AsyncIterable<Uint8Array>): Promise<void> {
    const iterator = blobs[Symbol.asyncIterator]();
    const first = await iterator.next();
    if (first.done) return;
    const failures: unknown[] = [];
    const toCommand = (bytes: Uint8Array): Buffer =>
      Buffer.concat([Buffer.from(`blob\ndata ${bytes.length}\n`), bytes]);
    async function* toCommands(): AsyncGenerator<Buffer> {
      try {
        yield toCommand(first.value);
        for await (const bytes of { [Symbol.asyncIterator]: () => iterator }) yield toCommand(bytes);
      } catch (error) {
        failures.push(error);
      } finally {
        await iterator.return?.();
      }
    }
    await this.#git.with({ config: ['pack.compression=1'] }).run(['fast-import', '--quiet', '--depth=0'], toCommands());
    if (failures.length > 0) throw failures[0];
  }

  /** The repository's size on disk, in bytes. */
  async size(): Promise<number> {
    const counts = (await this.#git.run(['count-objects', '-v'])).matchAll(/^size.*: (\d+)$/gm);
    return [...counts].reduce((sum, [, kib]) => sum + Number(kib) * 1024, 0);
  }

  async measureBlobs(hashes: readonly string[]): Promise<Map<string, number>> {
    if (hashes.length === 0) return new Map();
    const lines = Buffer.from(hashes.map((hash) => `${hash}\n`).join(''));
    const rows = (await this.#git.run(['cat-file', '--batch-check'], lines)).matchAll(/^(\w+) blob (\d+)$/gm);
    return new Map([...rows].map(([, hash = '', size]) => [hash, Number(size)]));
  }

  /** Deletes every object except these and the ones in the indexes. */
  async keepOnly({ trees, blobs }: Objects): Promise<void> {
    // Prune only older objects, so that a git which outlives a killed engine cannot delete what the next engine writes.
    const expire = `--expire=@${Math.ceil(Date.now() / 1000)} +0000`;
    this.#trees.clear();
    const kept = new Set(trees);
    for (const index of INDEXES) if (this.hasIndex(index)) kept.add(await this.withIndex(index).run(['write-tree']));
    const entries = [
      ...[...kept].map((hash) => `040000 tree ${hash}\t${hash}`),
      ...[...blobs].map((hash) => `${FILE} blob ${hash}\t${hash}`),
    ];
    const all = await this.#git.run(['mktree', '-z'], entries);
    for (const refs of ['refs/kept', 'packed-refs']) rmSync(join(this.root, refs), { recursive: true, force: true });
    replaceFile(join(this.root, 'refs', 'kept'), `${all}\n`);
    // Skip the search for deltas, which would delay the next turn.
    await this.#git.run(['repack', '-a', '-d', '-q', '-n', '--window=0']);
    await this.#git.run(['prune', expire]);
  }

  /** Compares two trees. The changes cover files and symlinks, and have no permissions. */
  async diffTrees(from: string, to: string): Promise<Change[]> {
    const records = from === to ? [] : await this.#git.records(['diff-tree', '-r', '-z', from, to]);
    return records.flatMap((record, at) => {
      if (at % 2 === 1) return [];
      const [fromMode, toMode, fromHash, toHash] = record.slice(1).split(' ');
      return { name: records[at + 1] ?? '', from: toVersion(fromMode, fromHash), to: toVersion(toMode, toHash) };
    });
  }

  /** Returns a tree that is `tree` with these files replaced. One with no version is removed. */
  async amendTree(tree: string, files: readonly (readonly [FileName, Version | undefined])[]): Promise<string> {
    rmSync(join(this.root, 'draft'), { force: true });
    await this.#scratchGit.run(['read-tree', tree]);
    const entries = files.map(([name, version]) => `${version?.mode ?? 0} ${version?.hash ?? tree}\t${name}`);
    await this.#scratchGit.run(['update-index', '-z', '--index-info'], entries);
    return this.#scratchGit.run(['write-tree']);
  }

  listFolders(tree: string): Promise<FileName[]> {
    return this.#git.records(['ls-tree', '-r', '-d', '-z', '--name-only', tree]);
  }

  async *patch(changes: readonly Change[], options: readonly string[] = []): AsyncGenerator<Buffer> {
    yield* this.#git.stream(['diff-tree', '-r', '-p', ...options, ...(await this.#writeTrees(changes))]);
  }

  /** A binary file has no lines, and a renamed file counts only those that changed. */
  async countLines(changes: readonly Change[]): Promise<LineCount> {
    const args = ['diff-tree', '-r', '-M', '--shortstat', ...(await this.#writeTrees(changes))];
    const summary = await this.#git.run(args);
    const read = (pattern: RegExp): number => Number(pattern.exec(summary)?.[1] ?? 0);
    return { added: read(/(\d+) insertion/), removed: read(/(\d+) deletion/) };
  }

  /** Like `countLines`, for each file. A renamed file is listed under its new name. */
  async countByFile(changes: readonly Change[]): Promise<Map<FileName, FileCount>> {
    const args = ['diff-tree', '-r', '-z', '-M', '--numstat', ...(await this.#writeTrees(changes))];
    const records = (await this.#git.records(args)).values();
    const counts = new Map<FileName, FileCount>();
    for (const record of records) {
      const [, added, removed, name] = /^(\S+)\t(\S+)\t(.*)$/s.exec(record) ?? [];
      // A rename has no name in its own record. Its two names follow.
      const oldName = name ? undefined : records.next().value;
      const count = { added: Number(added) || 0, removed: Number(removed) || 0, isBinary: added === '-', oldName };
      counts.set(name || (records.next().value ?? ''), count);
    }
    return counts;
  }

  /** A blob that is undefined counts as empty. */
  diffBlobs(from: string | undefined, to: string | undefined, contextLines: number): AsyncGenerator<Buffer> {
    const hashes = [from, to].map((hash) => hash ?? this.put(new Uint8Array()));
    return this.#git.stream(['diff', '--no-ext-diff', '--no-textconv', `-U${contextLines}`, ...hashes, '--']);
  }

  async readBlob(hash: string): Promise<Buffer> {
    const chunks: Buffer[] = [];
    for await (const chunk of this.#git.stream(['cat-file', 'blob', hash])) chunks.push(chunk);
    return Buffer.concat(chunks);
  }

  /** Maps deleted files to the added files that resemble them. Some of the blobs may be in the repository `other`. */
  async findRenames(changes: readonly Change[], other?: SnapshotRepo): Promise<Map<FileName, FileName>> {
    if (!changes.some(({ from }) => !from) || !changes.some(({ to }) => !to)) return new Map();
    const git = this.#git.with({
      env: other && { GIT_ALTERNATE_OBJECT_DIRECTORIES: JSON.stringify(join(other.root, 'objects')) },
    });
    const args = ['diff-tree', '-r', '-z', '-M', '--diff-filter=R', '--name-status'];
    const compare = async (): Promise<FileName[]> =>
      git.records([...args, ...(await this.#writeTrees(changes, ['--missing-ok']))]);
    const records = await this.#withScratch(compare);
    return new Map(records.flatMap((from, at) => (at % 3 === 1 ? [[from, records[at + 1] ?? '']] : [])));
  }

  /** Copies blobs, and trees with everything in them, to the repository at `root`. */
  async copyTo(other: SnapshotRepo, hashes: readonly string[]): Promise<void> {
    if (hashes.length === 0) return;
    const lines = Buffer.from(hashes.map((hash) => `${hash}\n`).join(''));
    await this.#git.run(['pack-objects', '--revs', '--window=0', '-q', other.packPrefix()], lines);
  }

  /** What to give `git pack-objects` for it to write a pack into this repository. */
  packPrefix(): string {
    return join(makeFolder(join(this.root, 'objects', 'pack')), 'pack');
  }

  /** Lists the files in which a line matches an extended regular expression, before or after the change. */
  async grep(changes: readonly Change[], pattern: string): Promise<FileName[]> {
    const trees = await this.#writeTrees(changes);
    const found = await undefinedOnFailure(
      this.#git.records(['grep', '-z', '-l', '-I', '-E', '-e', pattern, ...trees]),
    );
    return (found ?? []).map((record) => record.slice(record.indexOf(':') + 1));
  }

  /** Writes these blobs to a temporary folder, each named by its hash, and deletes the folder when `use` finishes. */
  unpack<Result>(hashes: readonly string[], use: (folder: string) => Promise<Result>): Promise<Result> {
    const folder = join(this.root, 'unpacked');
    const clear = (): Promise<void> => rm(folder, { recursive: true, force: true });
    return this.#withScratch(async () => {
      await clear();
      try {
        await this.#fillScratchIndex([...new Set(hashes)].sort().map((hash) => `${FILE} ${hash}\t${hash}`));
        await this.#scratchGit.run(['checkout-index', '--all', `--prefix=${folder}/`]);
        return await use(folder);
      } finally {
        await clear();
      }
    });
  }

  /**
   * Merges the change from `base` to `theirs` into `ours`. Returns undefined on a conflict, or if a file is binary.
   * For many files, call it through `mapInBatches`.
   */
  merge(ours: string, base: string, theirs: string): Promise<string | undefined> {
    return this.#merger.merge({ hashes: [ours, base, theirs] });
  }

  /** Like `merge`, but writes conflict markers with these labels. Returns undefined only if a file is binary. */
  async mergeWithMarkers(hashes: MergeInputs, labels: MergeInputs): Promise<string | undefined> {
    const merged = await this.#merger.merge({ hashes, labels });
    return merged === hashes[0] ? undefined : merged;
  }

  /** Several merges and searches for renames may be asked for at once, and there is one scratch index. */
  #withScratch<Result>(work: () => Promise<Result>): Promise<Result> {
    const result = this.#scratchUser.then(work);
    this.#scratchUser = result.catch(() => {});
    return result;
  }

  async #writeTrees(changes: readonly Change[], options: readonly string[] = []): Promise<string[]> {
    const trees: string[] = [];
    for (const side of ['from', 'to'] as const) {
      const entries = changes.flatMap((change) => {
        const file = asFile(change[side]);
        return file ? `${file.mode} ${file.hash}\t${change.name}` : [];
      });
      trees.push(entries.length > 0 ? await this.#writeTree(entries, options) : EMPTY_TREE);
    }
    return trees;
  }

  async #writeTree(entries: readonly string[], options: readonly string[]): Promise<string> {
    const key = [...options, ...entries.toSorted()].join('\0');
    const known = this.#trees.get(key);
    if (known) return known;
    await this.#fillScratchIndex(entries);
    const tree = await this.#scratchGit.run(['write-tree', ...options]);
    this.#trees.set(key, tree);
    return tree;
  }

  async #fillScratchIndex(entries: readonly string[]): Promise<void> {
    rmSync(join(this.root, 'draft'), { force: true });
    await this.#scratchGit.run(['update-index', '-z', '--index-info'], entries);
  }

  /** Does not use `git init`, which would copy in a template and its hooks. */
  #create(): void {
    for (const folder of ['objects', 'refs', 'info']) makeFolder(join(this.root, folder));
    replaceFile(join(this.root, 'config'), CONFIG);
    replaceFile(join(this.root, 'info', 'attributes'), ATTRIBUTES);
    replaceFile(join(this.root, 'HEAD'), 'ref: refs/heads/none\n');
  }
}

const toVersion = (mode: string = ABSENT, hash = ''): Version | undefined =>
  mode === ABSENT ? undefined : { mode, hash };
