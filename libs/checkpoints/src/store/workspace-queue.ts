// Runs one operation at a time on a workspace's snapshot repository, which all the conversations there share.

import { createHash } from 'node:crypto';
import { existsSync } from 'node:fs';
import { join } from 'node:path';
import type { Turn } from '@belay/agent';
import type { Policy } from '@belay/guard';
import type { Environment, Home } from '@belay/home';
import { trustedPath } from '@belay/workspace';
import { PathFilter } from '../files/path-filter.ts';
import { refusals } from '../refusals.ts';
import { INDEXES, SnapshotRepo } from './snapshot-repo.ts';

/** What an operation on a workspace works with, while it has the repository to itself. */
export interface WorkspaceContext {
  readonly turn: Turn;
  readonly workspace: string;
  readonly repo: SnapshotRepo;
  readonly filter: PathFilter;
  readonly settings: Environment;
  readonly signal: AbortSignal | undefined;
}

export type Operation<Result> = (context: WorkspaceContext) => Promise<Result>;

export interface WorkspaceQueueOptions {
  readonly home: Home;
  readonly userHome: string;
  policies(workspace: string): Promise<readonly Policy[]>;
}

export class WorkspaceQueue {
  readonly #options: WorkspaceQueueOptions;
  readonly #root: string;
  readonly #queues = new Map<string, Promise<unknown>>();

  constructor(options: WorkspaceQueueOptions, root: string) {
    this.#options = options;
    this.#root = root;
  }

  async createFilter(workspace: string, folder: string): Promise<PathFilter> {
    const { home, userHome } = this.#options;
    const roots = { workspace, folder, belayHome: home.root, userHome, added: [] };
    return new PathFilter(roots, await this.#options.policies(workspace));
  }

  /** Pass `signal` if stopping the turn should abort the work. */
  run<Result>(turn: Turn, signal: AbortSignal | undefined, work: Operation<Result>): Promise<Result> {
    const { workspace, folder } = turn;
    return this.#enqueue(workspace, async (root) => {
      if (!existsSync(workspace)) throw refusals.workspaceGone(workspace);
      const settings = turn.settings();
      const filter = await this.createFilter(workspace, folder);
      return work({ turn, workspace, repo: new SnapshotRepo(root, workspace, settings), filter, settings, signal });
    });
  }

  /** For work that needs only the repository. The workspace itself may no longer exist. */
  runOnRepo(workspace: string, settings: Environment, work: (repo: SnapshotRepo) => Promise<void>): Promise<void> {
    return this.#enqueue(workspace, (root) =>
      work(new SnapshotRepo(root, root, { ...settings, PATH: trustedPath(settings, workspace) })),
    );
  }

  hasIndex(workspace: string): boolean {
    return INDEXES.some((index) => existsSync(join(this.#repoPath(workspace), index)));
  }

  #repoPath(workspace: string): string {
    return join(this.#root, createHash('sha256').update(workspace).digest('hex').slice(0, 24));
  }

  async #enqueue<Result>(workspace: string, work: (root: string) => Promise<Result>): Promise<Result> {
    const start = (): Promise<Result> => work(this.#repoPath(workspace));
    const queued = (this.#queues.get(workspace) ?? Promise.resolve()).then(start, start);
    this.#queues.set(workspace, queued);
    try {
      return await queued;
    } finally {
      if (this.#queues.get(workspace) === queued) this.#queues.delete(workspace);
    }
  }
}
