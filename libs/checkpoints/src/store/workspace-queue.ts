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
import type { KnownMerges } from './merger.ts';
import { INDEXES, SnapshotRepo } from './snapshot-repo.ts';

/** The folder that an operation records or changes, and the conversation on whose behalf it does. */
export interface Scope extends Pick<Turn, 'workspace' | 'folder' | 'settings'> {
  /** If `workspace` is a whole checkout, the folder in it where the conversation works. Its policy applies too. */
  readonly inner?: string;
}

/** What an operation on a workspace works with, while it has the repository to itself. */
export interface WorkspaceContext {
  readonly workspace: string;
  /** The conversation's private folder. */
  readonly folder: string;
  readonly repo: SnapshotRepo;
  readonly filter: PathFilter;
  readonly settings: Environment;
  readonly signal: AbortSignal | undefined;
}

export interface TurnContext extends WorkspaceContext {
  readonly turn: Turn;
}

export type Operation<Result> = (context: WorkspaceContext) => Promise<Result>;

export interface WorkspaceQueueOptions {
  readonly home: Home;
  readonly userHome: string;
  policies(workspace: string): Promise<readonly Policy[]>;
}

/** Names a folder of belay's after the workspace that it is for. */
export const toFolderName = (workspace: string): string =>
  createHash('sha256').update(workspace).digest('hex').slice(0, 24);

export class WorkspaceQueue {
  readonly #options: WorkspaceQueueOptions;
  readonly #root: string;
  readonly #queues = new Map<string, Promise<unknown>>();
  /** For each workspace, the background operation that the next operation interrupts. */
  readonly #background = new Map<string, AbortController>();
  readonly #merges: KnownMerges = new Map();

  constructor(options: WorkspaceQueueOptions, root: string) {
    this.#options = options;
    this.#root = root;
  }

  async createFilter({ workspace, folder, inner = workspace }: Omit<Scope, 'settings'>): Promise<PathFilter> {
    const { home, userHome } = this.#options;
    const roots = { workspace, folder, belayHome: home.root, userHome, added: [] };
    const innerFilter = inner === workspace ? undefined : await this.createFilter({ workspace: inner, folder });
    return new PathFilter(roots, await this.#options.policies(workspace), innerFilter);
  }

  /** Pass `signal` if stopping the turn should abort the work. */
  run<Result>(
    turn: Turn,
    signal: AbortSignal | undefined,
    work: (context: TurnContext) => Promise<Result>,
  ): Promise<Result> {
    return this.runIn(turn, signal, (context) => work({ ...context, turn }));
  }

  runIn<Result>(scope: Scope, signal: AbortSignal | undefined, work: Operation<Result>): Promise<Result> {
    return this.#enqueue(scope.workspace, async (root) => work(await this.#createContext(scope, root, signal)));
  }

  /** Runs work that only reads. Any other operation interrupts it, and it then starts again when the queue is empty. */
  async runInBackground<Result>(scope: Scope, cancel: AbortSignal, work: Operation<Result>): Promise<Result> {
    const { workspace } = scope;
    for (;;) {
      while (this.#queues.has(workspace)) await this.#queues.get(workspace)?.catch(() => {});
      const interruption = new AbortController();
      const signal = AbortSignal.any([cancel, interruption.signal]);
      const running = this.#enqueue(workspace, async (root) =>
        work(await this.#createContext(scope, root, signal, signal)),
      );
      this.#background.set(workspace, interruption);
      try {
        return await running;
      } catch (error) {
        if (cancel.aborted || !interruption.signal.aborted) throw error;
      } finally {
        if (this.#background.get(workspace) === interruption) this.#background.delete(workspace);
      }
    }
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

  /** `repoSignal` also ends the repository's own commands, which must not happen to work that writes the workspace. */
  async #createContext(
    scope: Scope,
    root: string,
    signal: AbortSignal | undefined,
    repoSignal?: AbortSignal,
  ): Promise<WorkspaceContext> {
    const { workspace, folder } = scope;
    if (!existsSync(workspace)) throw refusals.workspaceGone(workspace);
    const settings = scope.settings();
    const filter = await this.createFilter(scope);
    repoSignal?.throwIfAborted();
    const repo = new SnapshotRepo(root, workspace, settings, repoSignal, this.#merges);
    return { workspace, folder, repo, filter, settings, signal };
  }

  #repoPath(workspace: string): string {
    return join(this.#root, toFolderName(workspace));
  }

  async #enqueue<Result>(workspace: string, work: (root: string) => Promise<Result>): Promise<Result> {
    this.#background.get(workspace)?.abort();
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
