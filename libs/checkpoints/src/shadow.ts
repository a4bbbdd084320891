// A workspace's shadow: a git repository under BELAY_HOME, with indexes of its own, that holds the recorded files.
import { existsSync, rmSync } from 'node:fs';
import { readFile } from 'node:fs/promises';
import { join } from 'node:path';
import type { Environment } from '@belay/home';
import { makeFolder, replaceFile } from '@belay/home';
import { type Change, FILE, fileOf, type Version } from './change.ts';
import { Git, unlessNo } from './git.ts';
import type { Name } from './names.ts';
import { writeObject } from './objects.ts';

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
/** This outranks every .gitattributes, so bytes go in and come out as they are. */
const ATTRIBUTES = '* -text -eol -ident -filter -working-tree-encoding !diff\n';
const ABSENT = '000000';
/** Git knows this tree without storing it. */
export const EMPTY_TREE = '4b825dc642cb6eb9a060e54bf8d69288fbee4904';
/** Neither has an index's usual name, so that the repository also serves as an empty one. */
export const INDEXES = ['files', 'ignored'] as const;

export type IndexName = (typeof INDEXES)[number];

export interface Objects {
  readonly trees: ReadonlySet<string>;
  readonly blobs: ReadonlySet<string>;
}

/** Whoever uses one must be its only user meanwhile. */
export class Shadow {
  readonly root: string;
  readonly #git: Git;
  readonly #draft: Git;

  constructor(root: string, workspace: string, { PATH }: Environment) {
    this.root = root;
    const own = { GIT_DIR: root, GIT_WORK_TREE: workspace, GIT_CONFIG_NOSYSTEM: '1' };
    this.#git = new Git({ cwd: workspace, env: { PATH, ...own } });
    this.#draft = this.withIndex('draft');
    if (!existsSync(join(root, 'HEAD'))) this.#create();
    // Only a git that was killed can have left these.
    for (const index of [...INDEXES, 'draft']) rmSync(join(root, `${index}.lock`), { force: true });
  }

  withIndex(index: IndexName | 'draft'): Git {
    return this.#git.with({ env: { GIT_INDEX_FILE: join(this.root, index) } });
  }

  hasIndex(index: IndexName): boolean {
    return existsSync(join(this.root, index));
  }

  /** An index is only a cache of the workspace as it was last recorded. */
  dropIndexes(...indexes: IndexName[]): void {
    for (const index of indexes.length > 0 ? indexes : INDEXES) rmSync(join(this.root, index), { force: true });
  }

  put(bytes: Uint8Array): string {
    return writeObject(this.root, bytes);
  }

  /** In bytes, on the disk. */
  async size(): Promise<number> {
    const counts = (await this.#git.run(['count-objects', '-v'])).matchAll(/^size.*: (\d+)$/gm);
    return [...counts].reduce((sum, [, kib]) => sum + Number(kib) * 1024, 0);
  }

  async sizesOf(hashes: readonly string[]): Promise<Map<string, number>> {
    const lines = Buffer.from(hashes.map((hash) => `${hash}\n`).join(''));
    const rows = (await this.#git.run(['cat-file', '--batch-check'], lines)).matchAll(/^(\w+) blob (\d+)$/gm);
    return new Map([...rows].map(([, hash = '', size]) => [hash, Number(size)]));
  }

  /** Deletes every object but these and what the indexes hold. */
  async keepOnly({ trees, blobs }: Objects): Promise<void> {
    // A git that outlives a killed engine must not take what the next engine writes.
    const expire = `--expire=@${Math.ceil(Date.now() / 1000)} +0000`;
    const kept = new Set(trees);
    for (const index of INDEXES) if (this.hasIndex(index)) kept.add(await this.withIndex(index).run(['write-tree']));
    const entries = [
      ...[...kept].map((hash) => `040000 tree ${hash}\t${hash}`),
      ...[...blobs].map((hash) => `${FILE} blob ${hash}\t${hash}`),
    ];
    const all = await this.#git.run(['mktree', '-z'], entries);
    for (const refs of ['refs/kept', 'packed-refs']) rmSync(join(this.root, refs), { recursive: true, force: true });
    replaceFile(join(this.root, 'refs', 'kept'), `${all}\n`);
    // With no search for deltas, which would make the next turn wait.
    await this.#git.run(['repack', '-a', '-d', '-q', '-n', '--window=0']);
    await this.#git.run(['prune', expire]);
  }

  /** Of files and links, without their permissions. */
  async changes(from: string, to: string): Promise<Change[]> {
    const records = from === to ? [] : await this.#git.records(['diff-tree', '-r', '-z', from, to]);
    return records.flatMap((record, at) => {
      if (at % 2 === 1) return [];
      const [fromMode, toMode, fromHash, toHash] = record.slice(1).split(' ');
      return { name: records[at + 1] ?? '', from: versionOf(fromMode, fromHash), to: versionOf(toMode, toHash) };
    });
  }

  foldersIn(tree: string): Promise<Name[]> {
    return this.#git.records(['ls-tree', '-r', '-d', '-z', '--name-only', tree]);
  }

  async *patch(changes: readonly Change[]): AsyncGenerator<Buffer> {
    yield* this.#git.stream(['diff-tree', '-r', '-p', ...(await this.#treesOf(changes))]);
  }

  /** The names of those that have a line like this, an extended regular expression, before or after. */
  async matching(changes: readonly Change[], pattern: string): Promise<Name[]> {
    const trees = await this.#treesOf(changes);
    const found = await unlessNo(this.#git.records(['grep', '-z', '-l', '-I', '-E', '-e', pattern, ...trees]));
    return (found ?? []).map((record) => record.slice(record.indexOf(':') + 1));
  }

  /** Writes these objects, each named by its hash, in a folder that lasts as long as `use`. */
  async unpack<Result>(hashes: readonly string[], use: (folder: string) => Promise<Result>): Promise<Result> {
    const folder = join(this.root, 'unpacked');
    const clear = (): void => rmSync(folder, { recursive: true, force: true });
    clear();
    try {
      await this.#fillDraft(hashes.map((hash) => [hash, { mode: FILE, hash }]));
      await this.#draft.run(['checkout-index', '--all', `--prefix=${folder}/`]);
      return await use(folder);
    } finally {
      clear();
    }
  }

  /** Makes in `ours` the change from `base` to `theirs`. Undefined if the two overlap, or a file is not text. */
  merge(ours: string, base: string, theirs: string): Promise<string | undefined> {
    return this.unpack([ours, base, theirs], async (folder) => {
      const files = [ours, base, theirs].map((hash) => join(folder, hash));
      const merged = await this.#git.attempt(['merge-file', '--quiet', ...files]);
      return merged === undefined ? undefined : this.put(await readFile(join(folder, ours)));
    });
  }

  async #treesOf(changes: readonly Change[]): Promise<string[]> {
    const trees: string[] = [];
    for (const side of ['from', 'to'] as const) {
      await this.#fillDraft(changes.map((change) => [change.name, fileOf(change[side])]));
      trees.push(await this.#draft.run(['write-tree']));
    }
    return trees;
  }

  async #fillDraft(files: readonly (readonly [Name, Version | undefined])[]): Promise<void> {
    rmSync(join(this.root, 'draft'), { force: true });
    const entries = files.flatMap(([name, version]) => (version ? `${version.mode} ${version.hash}\t${name}` : []));
    await this.#draft.run(['update-index', '-z', '--index-info'], entries);
  }

  /** By hand, since `git init` would copy in a template, with its hooks. */
  #create(): void {
    for (const folder of ['objects', 'refs', 'info']) makeFolder(join(this.root, folder));
    replaceFile(join(this.root, 'config'), CONFIG);
    replaceFile(join(this.root, 'info', 'attributes'), ATTRIBUTES);
    replaceFile(join(this.root, 'HEAD'), 'ref: refs/heads/none\n');
  }
}

const versionOf = (mode: string = ABSENT, hash = ''): Version | undefined =>
  mode === ABSENT ? undefined : { mode, hash };
