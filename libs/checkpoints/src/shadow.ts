// A workspace's shadow: a git repository under BELAY_HOME, with an index of its own, that holds its files as trees.
import { existsSync, rmSync } from 'node:fs';
import { join } from 'node:path';
import type { Environment } from '@belay/agent';
import { makeFolder, replaceFile } from '@belay/home';
import { Git } from './git.ts';
import type { Name } from './names.ts';

const CONFIG = `[core]
bare = false
sharedRepository = 0600
protectNTFS = false
looseCompression = 1
fsync = objects,reference
fsyncMethod = batch
[gc]
autoDetach = false
[pack]
threads = 1
windowMemory = 32m
`;
/** This outranks every .gitattributes, so bytes go in and come out as they are. */
const ATTRIBUTES = '* -text -eol -ident -filter -working-tree-encoding !diff\n';
const ABSENT = '000000';

/** A file in a tree. */
export interface Version {
  readonly mode: string;
  readonly hash: string;
}

export interface Change {
  readonly name: Name;
  readonly from: Version | undefined;
  readonly to: Version | undefined;
}

/** Whoever uses one must be its only user meanwhile. */
export class Shadow {
  readonly root: string;
  readonly git: Git;
  readonly index: string;
  readonly #draft: Git;

  constructor(root: string, workspace: string, { PATH }: Environment) {
    this.root = root;
    // Not under its usual name, so that the repository also serves as an empty one.
    this.index = join(root, 'files');
    const own = { GIT_DIR: root, GIT_INDEX_FILE: this.index, GIT_WORK_TREE: workspace, GIT_CONFIG_NOSYSTEM: '1' };
    this.git = new Git({ cwd: workspace, env: { PATH, ...own } });
    this.#draft = this.git.with({ env: { GIT_INDEX_FILE: join(root, 'draft') } });
    if (!existsSync(join(root, 'HEAD'))) this.#create();
    // Only a git that was killed can have left these.
    for (const lock of ['files.lock', 'draft.lock', 'packed-refs.lock']) rmSync(join(root, lock), { force: true });
  }

  /** Keeps the tree for as long as the conversation is kept. */
  async keep(conversation: string, tree: string): Promise<void> {
    const ref = `refs/kept/${conversation}/${tree}`;
    if (existsSync(join(this.root, ref))) return;
    rmSync(join(this.root, `${ref}.lock`), { force: true });
    await this.git.run(['update-ref', ref, tree]);
  }

  /** Deletes whatever only this conversation kept. */
  async release(conversation: string): Promise<void> {
    const refs = await this.git.run(['for-each-ref', '--format=%(refname)', `refs/kept/${conversation}`]);
    const deletions = refs.split('\n').flatMap((ref) => (ref ? [`delete ${ref}`, ''] : []));
    await this.git.run(['update-ref', '-z', '--stdin'], deletions);
    // The index names files that may be about to go.
    rmSync(this.index, { force: true });
    await this.git.run(['gc', '--quiet', '--prune=now']);
  }

  async changes(from: string, to: string): Promise<Change[]> {
    const records = await this.git.records(['diff-tree', '-r', '-z', from, to]);
    return records.flatMap((record, at) => {
      if (at % 2 === 1) return [];
      const [fromMode, toMode, fromHash, toHash] = record.slice(1).split(' ');
      return { name: records[at + 1] ?? '', from: versionOf(fromMode, fromHash), to: versionOf(toMode, toHash) };
    });
  }

  /** The unified diff of these changes to the tree `base`, and of no others. */
  async *patch(base: string, changes: readonly Change[]): AsyncGenerator<Buffer> {
    await this.#draft.run(['read-tree', base]);
    await this.#enter(changes);
    yield* this.git.stream(['diff-tree', '-r', '-p', base, await this.#draft.run(['write-tree'])]);
  }

  /** Writes the files that these changes lead to in a folder that lasts as long as `use`. */
  async unpack(changes: readonly Change[], use: (folder: string) => Promise<void>): Promise<void> {
    const folder = join(this.root, 'unpacked');
    const clear = (): void => rmSync(folder, { recursive: true, force: true });
    clear();
    try {
      await this.#draft.run(['read-tree', '--empty']);
      await this.#enter(changes);
      await this.#draft.run(['checkout-index', '--all', `--prefix=${folder}/`]);
      await use(folder);
    } finally {
      clear();
    }
  }

  async #enter(changes: readonly Change[]): Promise<void> {
    const entries = changes.map(({ name, from, to }) => `${to?.mode ?? 0} ${(to ?? from)?.hash}\t${name}`);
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
