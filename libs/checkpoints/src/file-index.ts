// Updates one of a snapshot repository's git indexes from the workspace. Only changed files are checked and read.
import { join } from 'node:path';
import { readRecord, replaceFile } from '@belay/home';
import * as z from 'zod/mini';
import { type Git, together } from './git.ts';
import { MAX_NEW_MIB, MIB } from './limits.ts';
import { type Name, pathOf, statsWithin } from './names.ts';
import { paced } from './paced.ts';
import { canRecord } from './present.ts';
import { refusals } from './refusals.ts';
import { EMPTY_TREE, type IndexName } from './shadow.ts';
import type { Site } from './sites.ts';
import { stamp } from './stamps.ts';

/** More new files than this are written as one pack, which is several times faster and smaller than loose objects. */
const MANY = 500;
/** Git's batched fsync fails on a pack whose first file is empty or a symlink. */
const PACKING = ['-c', 'core.bigFileThreshold=1', '-c', 'core.fsyncMethod=fsync'];
/** Git compares times in whole seconds, so it misses a `chmod` that comes this soon after another change. */
const RECENT_MS = 2000;

/** Stored beside an index: the digest of the policies that its files passed, and the permissions that git omits. */
const memory = z.object({
  policies: z.string(),
  usual: z.int(),
  modes: z.array(z.tuple([z.string(), z.int()])),
  recent: z.array(z.string()),
});

/** A set of files as they were at one moment. */
export interface Recorded {
  readonly tree: string;
  /**
   * The most common permissions. They apply to any file that is not in `modes`, with execute bits added if it is
   * executable.
   */
  readonly usual?: number;
  readonly modes: readonly (readonly [Name, number])[];
}

export interface Update {
  readonly recorded: Recorded;
  readonly forbidden: readonly Name[];
  /** Files that are too large or unreadable. */
  readonly missed: readonly Name[];
  /** The total size of the files that were read. */
  readonly bytes: number;
  /** Returns true only if neither the index nor any file in it has changed since the update. */
  isCurrent(): Promise<boolean>;
}

export const NOTHING: Recorded = { tree: EMPTY_TREE, modes: [] };

export const NO_UPDATE: Update = {
  recorded: NOTHING,
  forbidden: [],
  missed: [],
  bytes: 0,
  isCurrent: async () => true,
};

export const withExecute = (permissions: number): number => permissions | ((permissions & 0o444) >> 2);

export class FileIndex {
  /**
   * The indexed files that have not changed. The caller must delete from this set each file that is to stay indexed.
   */
  readonly untouched: Promise<Set<Name>>;
  readonly #touched: Promise<Name[]>;
  readonly #site: Site;
  readonly #name: IndexName;
  readonly #signal: AbortSignal;
  readonly #git: Git;
  readonly #memoryFile: string;
  readonly #began = Date.now();
  readonly #known: z.infer<typeof memory> | undefined;

  constructor(site: Site, name: IndexName, signal: AbortSignal) {
    const { shadow, bounds } = site;
    this.#site = site;
    this.#name = name;
    this.#signal = signal;
    this.#git = shadow.withIndex(name).with({ signal });
    this.#memoryFile = join(shadow.root, `${name}.json`);
    const known = readRecord(this.#memoryFile, memory);
    if (known?.policies !== bounds.digest) shadow.dropIndexes(name);
    this.#known = shadow.hasIndex(name) ? known : undefined;
    const ask = async (args: string[]): Promise<Name[]> => (this.#known ? this.#git.records(args) : []);
    this.#touched = ask(['diff-files', '-z', '--name-only']);
    this.untouched = together([ask(['ls-files', '-z']), this.#touched]).then(([held, touched]) => {
      const rest = new Set(held);
      for (const each of touched) rest.delete(each);
      return rest;
    });
  }

  /** Adds these files to the index, and removes the files that remain in `untouched`. */
  async update(files: readonly Name[]): Promise<Update> {
    if (!this.#known && files.length === 0) return NO_UPDATE;
    const stale = [...(await this.#touched), ...(await this.untouched)];
    const { fresh, ...sifted } = await this.#sift(files);
    const { recent, ...permissions } = await this.#permissions(stale, fresh);
    const git = this.#git;
    if (stale.length > 0) await git.run(['update-index', '--force-remove', '-z', '--stdin'], stale);
    if (fresh.length > 0) {
      const packing = fresh.length > MANY && (await canPack(git)) ? PACKING : [];
      await git.run([...packing, 'update-index', '--add', '--remove', '--replace', '-z', '--stdin'], fresh);
    }
    const tree = await git.run(['write-tree']);
    if (tree === EMPTY_TREE) this.#site.shadow.dropIndexes(this.#name);
    return { recorded: { tree, ...permissions }, ...sifted, isCurrent: this.#checkFor(recent) };
  }

  #checkFor(recent: readonly Name[]): () => Promise<boolean> {
    const { workspace, shadow } = this.#site;
    const git = shadow.withIndex(this.#name);
    // Another conversation may update the index in the meantime.
    const isSameIndex = stamp([join(shadow.root, this.#name)]);
    const areSame = stamp(
      recent.map((name) => pathOf(workspace, name)),
      this.#began,
    );
    return async () => isSameIndex() && areSame() && (await git.attempt(['diff-files', '--quiet'])) !== undefined;
  }

  async #sift(names: readonly Name[]): Promise<Omit<Update, 'recorded' | 'isCurrent'> & { fresh: Name[] }> {
    const { workspace, bounds } = this.#site;
    const sifted = { fresh: [] as Name[], forbidden: [] as Name[], missed: [] as Name[], bytes: 0 };
    const stat = statsWithin(workspace);
    for await (const name of paced(names, this.#signal)) {
      try {
        const stats = stat(name);
        if (!stats || stats.isDirectory()) continue;
        if (bounds.forbids(name)) sifted.forbidden.push(name);
        else if (stats.isSymbolicLink()) sifted.fresh.push(name);
        else if (!canRecord(pathOf(workspace, name), stats)) sifted.missed.push(name);
        else {
          sifted.fresh.push(name);
          sifted.bytes += stats.size;
        }
      } catch {
        sifted.missed.push(name);
      }
      if (sifted.bytes > MAX_NEW_MIB * MIB) throw refusals.tooManyBytes();
    }
    return sifted;
  }

  /** Saves the permissions before the index changes, so that after a crash the same files are examined again. */
  async #permissions(
    stale: readonly Name[],
    fresh: readonly Name[],
  ): Promise<Omit<Recorded, 'tree'> & { recent: Name[] }> {
    const stat = statsWithin(this.#site.workspace);
    const gone = new Set(stale);
    const found = new Map<Name, number>();
    const recent: Name[] = [];
    const again = this.#known?.recent.filter((name) => !gone.has(name)) ?? [];
    for await (const name of paced([...again, ...fresh], this.#signal)) {
      const stats = stat(name);
      if (stats?.isFile()) found.set(name, stats.mode & 0o777);
      if (stats && stats.ctimeMs > this.#began - RECENT_MS) recent.push(name);
    }
    const usual = this.#known?.usual ?? commonest(found.values());
    const modes = new Map(this.#known?.modes.filter(([name]) => !gone.has(name) && !found.has(name)));
    for (const [name, mode] of found) if (mode !== usual && mode !== withExecute(usual)) modes.set(name, mode);
    const remembered = JSON.stringify({ policies: this.#site.bounds.digest, usual, modes: [...modes], recent });
    if (remembered !== JSON.stringify(this.#known)) replaceFile(this.#memoryFile, remembered);
    return { usual, modes: [...modes], recent };
  }
}

function commonest(modes: Iterable<number>): number {
  const groups = [...Map.groupBy(modes, (mode) => mode & 0o666)];
  return groups.sort(([, one], [, other]) => other.length - one.length)[0]?.[0] ?? 0o644;
}

/** Before version 2.37, git would write a separate pack for each file. */
async function canPack(git: Git): Promise<boolean> {
  return (await git.run(['version'])).localeCompare('git version 2.37', 'en', { numeric: true }) >= 0;
}
