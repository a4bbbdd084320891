// Merges blobs with `git merge-file`. Merges that are asked for together share the work of reading and storing blobs.
import { readFileSync, rmSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { setImmediate } from 'node:timers/promises';
import { awaitAll, type Git } from '../git/git.ts';
import { hashBlob } from '../git/loose-objects.ts';
import { inBatches } from '../time-slice.ts';

const MAX_REMEMBERED = 20_000;
const MERGED_AT_ONCE = 4;

export type MergeInputs = readonly [ours: string, base: string, theirs: string];

/** The results of earlier merges. A plan is made once to be shown and again to be written, with the same merges. */
export type KnownMerges = Map<string, string>;

interface Request {
  readonly hashes: MergeInputs;
  /** If present, a conflict is written with markers that have these labels. */
  readonly labels?: MergeInputs;
}

type Batch = Map<string, Request>;

interface Blobs {
  measureBlobs(hashes: readonly string[]): Promise<Map<string, number>>;
  unpack<Result>(hashes: readonly string[], use: (folder: string) => Promise<Result>): Promise<Result>;
  putAll(blobs: AsyncIterable<Uint8Array>): Promise<void>;
}

export class Merger {
  readonly #blobs: Blobs;
  readonly #git: Git;
  readonly #known: KnownMerges;
  #next: { readonly batch: Batch; readonly results: Promise<KnownMerges> } | undefined;

  constructor(blobs: Blobs, git: Git, known: KnownMerges) {
    this.#blobs = blobs;
    this.#git = git;
    this.#known = known;
  }

  /** Returns the merged blob, or undefined if there is none. */
  async merge(request: Request): Promise<string | undefined> {
    if (!this.#next) {
      const batch: Batch = new Map();
      this.#next = { batch, results: setImmediate().then(() => this.#run(batch)) };
    }
    const key = JSON.stringify(request);
    this.#next.batch.set(key, request);
    return (await this.#next.results).get(key);
  }

  async #run(batch: Batch): Promise<KnownMerges> {
    this.#next = undefined;
    const results = await this.#recall([...batch.keys()]);
    const fresh = [...batch].filter(([key]) => !results.has(key));
    if (fresh.length === 0) return results;
    const inputs = fresh.flatMap(([, { hashes }]) => hashes);
    await this.#blobs.unpack(inputs, (folder) => this.#blobs.putAll(this.#mergeEach(folder, fresh, results)));
    if (this.#known.size > MAX_REMEMBERED) this.#known.clear();
    for (const [key, hash] of results) this.#known.set(key, hash);
    return results;
  }

  /** An earlier result may be in another repository, or have been deleted to free space. */
  async #recall(keys: readonly string[]): Promise<KnownMerges> {
    const earlier = keys.map((key) => [key, this.#known.get(key) ?? ''] as const).filter(([, hash]) => hash);
    const stored = await this.#blobs.measureBlobs(earlier.map(([, hash]) => hash));
    return new Map(earlier.filter(([, hash]) => stored.has(hash)));
  }

  async *#mergeEach(
    folder: string,
    requests: readonly [string, Request][],
    results: KnownMerges,
  ): AsyncGenerator<Buffer> {
    for (const batch of inBatches(requests, MERGED_AT_ONCE)) {
      const merged = await awaitAll(batch.map(([, request]) => this.#mergeFile(folder, request)));
      for (const [at, [key]] of batch.entries()) {
        const bytes = merged[at];
        if (!bytes) continue;
        results.set(key, hashBlob(bytes));
        yield bytes;
      }
    }
  }

  async #mergeFile(folder: string, { hashes: [ours, base, theirs], labels }: Request): Promise<Buffer | undefined> {
    // Git writes the result over its first file, which another merge may need.
    const result = join(folder, crypto.randomUUID());
    writeFileSync(result, readFileSync(join(folder, ours)));
    const options = ['--quiet', ...(labels ?? []).flatMap((label) => ['-L', label])];
    const clean = await this.#git.tryRun(['merge-file', ...options, result, join(folder, base), join(folder, theirs)]);
    const bytes = readFileSync(result);
    rmSync(result);
    return clean !== undefined || labels ? bytes : undefined;
  }
}
