// Runs one operation at a time on a workspace's snapshot repository, which all the conversations there share.
import { createHash } from 'node:crypto';
import { existsSync } from 'node:fs';
import { join } from 'node:path';
import type { Turn } from '@belay/agent';
import type { Policy } from '@belay/guard';
import type { Environment, Home } from '@belay/home';
import { Bounds } from './bounds.ts';
import { refusals } from './refusals.ts';
import { INDEXES, Shadow } from './shadow.ts';

export interface Site {
  readonly workspace: string;
  readonly shadow: Shadow;
  readonly bounds: Bounds;
  readonly settings: Environment;
  readonly signal: AbortSignal | undefined;
}

export interface Surroundings {
  readonly home: Home;
  readonly userHome: string;
  policies(workspace: string): Promise<readonly Policy[]>;
}

export class Sites {
  readonly #surroundings: Surroundings;
  readonly #root: string;
  readonly #queues = new Map<string, Promise<unknown>>();

  constructor(surroundings: Surroundings, root: string) {
    this.#surroundings = surroundings;
    this.#root = root;
  }

  async boundsOf(workspace: string, folder: string): Promise<Bounds> {
    const { home, userHome } = this.#surroundings;
    const place = { workspace, folder, belayHome: home.root, userHome, added: [] };
    return new Bounds(place, await this.#surroundings.policies(workspace));
  }

  /** Pass `signal` if stopping the turn should abort the work. */
  visit<Result>(turn: Turn, signal: AbortSignal | undefined, work: (site: Site) => Promise<Result>): Promise<Result> {
    const { workspace, folder } = turn;
    return this.#alone(workspace, async (root) => {
      if (!existsSync(workspace)) throw refusals.gone(workspace);
      const settings = turn.settings();
      const bounds = await this.boundsOf(workspace, folder);
      return work({ workspace, shadow: new Shadow(root, workspace, settings), bounds, settings, signal });
    });
  }

  /** For work that needs only the repository. The workspace itself may no longer exist. */
  maintain(workspace: string, settings: Environment, work: (shadow: Shadow) => Promise<void>): Promise<void> {
    return this.#alone(workspace, (root) => work(new Shadow(root, root, settings)));
  }

  hasIndex(workspace: string): boolean {
    return INDEXES.some((index) => existsSync(join(this.#rootOf(workspace), index)));
  }

  #rootOf(workspace: string): string {
    return join(this.#root, createHash('sha256').update(workspace).digest('hex').slice(0, 24));
  }

  async #alone<Result>(workspace: string, work: (root: string) => Promise<Result>): Promise<Result> {
    const start = (): Promise<Result> => work(this.#rootOf(workspace));
    const mine = (this.#queues.get(workspace) ?? Promise.resolve()).then(start, start);
    this.#queues.set(workspace, mine);
    try {
      return await mine;
    } finally {
      if (this.#queues.get(workspace) === mine) this.#queues.delete(workspace);
    }
  }
}
