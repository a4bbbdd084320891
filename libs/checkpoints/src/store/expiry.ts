// Limits the disk space that checkpoints use: deletes unreferenced objects, and expires the oldest checkpoints.
import { rmSync } from 'node:fs';
import type { Environment } from '@belay/home';
import type { Clock } from '@belay/wire';
import { blobHashes } from '../files/change.ts';
import { MIB, type Retention } from '../limits.ts';
import { isPending, listChanges, listKeptForJobs } from '../record/step.ts';
import type { Catalogue } from './catalogue.ts';
import type { Checkpoint } from './checkpoint.ts';
import type { Objects, SnapshotRepo } from './snapshot-repo.ts';
import type { WorkspaceQueue } from './workspace-queue.ts';
import { listAppliedBlobs, type Worktree } from './worktree-table.ts';

/**
 * A repository is measured after this many bytes are added. It is garbage-collected once it has grown by both this many
 * bytes and this share of its size.
 */
const SLACK_BYTES = 4 * MIB;
const SLACK_SHARE = 1 / 4;
const AGE_CHECK_MS = 60 * 60_000;

export class Expiry {
  readonly #catalogue: Catalogue;
  readonly #queue: WorkspaceQueue;
  readonly #clock: Clock;
  readonly #retention: Retention;
  readonly #listPinned: () => string[];
  /** The bytes added to each workspace's repository since it was last measured. */
  readonly #added = new Map<string, number>();
  readonly #measured = new Set<string>();
  #nextAgeCheck = 0;

  /** `listPinned` gives the blobs to keep besides those that the catalogue refers to. */
  constructor(
    catalogue: Catalogue,
    queue: WorkspaceQueue,
    clock: Clock,
    retention: Retention,
    listPinned: () => string[] = () => [],
  ) {
    this.#listPinned = listPinned;
    this.#catalogue = catalogue;
    this.#queue = queue;
    this.#clock = clock;
    this.#retention = retention;
  }

  noteGrowth(workspace: string, bytes: number): void {
    this.#added.set(workspace, (this.#added.get(workspace) ?? 0) + bytes);
  }

  /** Does nothing unless the repository may have grown significantly. */
  async afterGrowth(workspace: string, settings: Environment): Promise<void> {
    const added = this.#added.get(workspace);
    if (added === undefined || (added < SLACK_BYTES && this.#measured.has(workspace))) return;
    this.#added.delete(workspace);
    this.#measured.add(workspace);
    await this.#queue.runOnRepo(workspace, settings, async (repo) => {
      const bytes = await repo.size();
      const collected = this.#catalogue.listRepos().find((each) => each.workspace === workspace)?.collected ?? bytes;
      if (bytes - collected > Math.max(SLACK_BYTES, collected * SLACK_SHARE))
        await this.#collectGarbage(workspace, repo);
      else this.#catalogue.saveRepoSize(workspace, bytes, collected);
    });
    await this.#keepWithinSize(settings);
  }

  /** Expires old ignored files everywhere. An idle workspace also loses its indexes, which refer to such files. */
  async expireByAge(settings: Environment): Promise<void> {
    if (this.#clock.now() < this.#nextAgeCheck) return;
    this.#nextAgeCheck = this.#clock.now() + AGE_CHECK_MS;
    const oldest = this.#clock.now() - this.#retention.ignoredMs;
    const due = this.#catalogue.listLive().filter(({ expired, ended }) => !expired && ended !== null && ended < oldest);
    for (const { workspace, used } of this.#catalogue.listRepos()) {
      const expiring = due.filter((checkpoint) => checkpoint.workspace === workspace);
      const isIdle = used < oldest && this.#queue.hasIndex(workspace);
      if (expiring.length === 0 && !isIdle) continue;
      await this.#queue.runOnRepo(workspace, settings, async (repo) => {
        const held = expiring.flatMap((checkpoint) => this.#listIgnoredBlobs(checkpoint));
        for (const checkpoint of expiring) this.#catalogue.expire(checkpoint, 'ignored');
        if (isIdle) repo.dropIndexes();
        if (isIdle || held.length > 0) await this.#collectGarbage(workspace, repo, isIdle);
      });
    }
  }

  /** Immediately deletes everything that the workspace's checkpoints do not refer to. */
  release(workspace: string, settings: Environment): Promise<void> {
    return this.#queue.runOnRepo(workspace, settings, (repo) => {
      repo.dropIndexes();
      return this.#collectGarbage(workspace, repo, true);
    });
  }

  /** Expires a tenth of the checkpoints at a time. The newest always stays, and so does any whose turn is running. */
  async #keepWithinSize(settings: Environment): Promise<void> {
    const total = (): number => this.#catalogue.listRepos().reduce((sum, { bytes }) => sum + (bytes ?? 0), 0);
    while (total() > this.#retention.bytes) {
      const ended = this.#catalogue.listLive().filter((each) => each.ended !== null);
      const oldest = ended.slice(0, -1).slice(0, Math.ceil(ended.length / 10));
      if (oldest.length === 0) return;
      for (const [workspace, checkpoints] of Map.groupBy(oldest, (each) => each.workspace)) {
        await this.#queue.runOnRepo(workspace, settings, (repo) => {
          for (const checkpoint of checkpoints) this.#catalogue.expire(checkpoint, 'all');
          return this.#collectGarbage(workspace, repo, true);
        });
      }
    }
  }

  async #collectGarbage(workspace: string, repo: SnapshotRepo, mayRemove = false): Promise<void> {
    const live = (): Checkpoint[] => this.#catalogue.listLive().filter((each) => each.workspace === workspace);
    const worktree = this.#catalogue.worktrees.get(workspace);
    if (mayRemove && live().length === 0 && !worktree) {
      rmSync(repo.root, { recursive: true, force: true });
      return this.#catalogue.forgetRepo(workspace);
    }
    await this.#keepIgnoredWithinSize(repo, live());
    await repo.keepOnly(this.#listReferencedObjects(live(), worktree));
    const bytes = await repo.size();
    this.#catalogue.saveRepoSize(workspace, bytes, bytes);
  }

  async #keepIgnoredWithinSize(repo: SnapshotRepo, checkpoints: readonly Checkpoint[]): Promise<void> {
    const newestFirst = checkpoints.toReversed().map((each) => [each, this.#listIgnoredBlobs(each)] as const);
    const sizes = await repo.measureBlobs(newestFirst.flatMap(([, hashes]) => hashes));
    let bytes = 0;
    for (const [at, [checkpoint, hashes]] of newestFirst.entries()) {
      for (const hash of hashes) {
        bytes += sizes.get(hash) ?? 0;
        sizes.delete(hash);
      }
      const mayExpire = at > 0 && checkpoint.ended !== null && hashes.length > 0;
      if (mayExpire && bytes > this.#retention.ignoredBytes) this.#catalogue.expire(checkpoint, 'ignored');
    }
  }

  #listIgnoredBlobs(checkpoint: Checkpoint): string[] {
    return checkpoint.expired ? [] : this.#listBlobs(checkpoint, true);
  }

  #listBlobs(checkpoint: Checkpoint, ignored: boolean): string[] {
    const steps = this.#catalogue.listSteps(checkpoint).map(({ step }) => step);
    const changes = [...listChanges(steps), ...listKeptForJobs(steps)];
    return changes.filter((change) => (change.ignored ?? false) === ignored).flatMap(blobHashes);
  }

  #listReferencedObjects(checkpoints: readonly Checkpoint[], worktree: Worktree | undefined): Objects {
    const pending = checkpoints
      .flatMap((checkpoint) => this.#catalogue.listSteps(checkpoint))
      .flatMap(({ step }) => (isPending(step) ? [step.opened, step.opened.ignored, step.closed] : []));
    const trees = [...checkpoints.map(({ before }) => before), ...pending.map((each) => each?.tree ?? '')];
    const blobs = checkpoints.flatMap((each) => [...this.#listBlobs(each, false), ...this.#listIgnoredBlobs(each)]);
    if (worktree?.start) trees.push(worktree.start.tree, worktree.arrival?.inClone?.tree ?? '');
    return {
      trees: new Set(trees.filter(Boolean)),
      blobs: new Set([...blobs, ...listAppliedBlobs(worktree), ...this.#listPinned()]),
    };
  }
}
