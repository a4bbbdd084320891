// Gives one piece of work at a time a workspace's shadow. All the conversations in a workspace share one.
import { createHash } from 'node:crypto';
import { existsSync, rmSync } from 'node:fs';
import { join } from 'node:path';
import type { Environment, Turn } from '@belay/agent';
import type { Policy } from '@belay/guard';
import type { Home } from '@belay/home';
import { Bounds } from './bounds.ts';
import { refusals } from './refusals.ts';
import { Shadow } from './shadow.ts';
import type { Site } from './snapshot.ts';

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

  /** `signal` is for work that a stop may cut short. */
  visit<Result>(turn: Turn, signal: AbortSignal | undefined, work: (site: Site) => Promise<Result>): Promise<Result> {
    const { workspace, folder } = turn;
    return this.#alone(workspace, async (root) => {
      if (!existsSync(workspace)) throw refusals.gone(workspace);
      const settings = turn.settings();
      const bounds = await this.boundsOf(workspace, folder);
      return work({ workspace, shadow: new Shadow(root, workspace, settings), bounds, settings, signal });
    });
  }

  /** Frees what only this conversation kept. The workspace itself may be gone. */
  release(workspace: string, conversation: string, isShared: () => boolean, settings: Environment): Promise<void> {
    return this.#alone(workspace, async (root) => {
      if (isShared()) await new Shadow(root, root, settings).release(conversation);
      else rmSync(root, { recursive: true, force: true });
    });
  }

  async #alone<Result>(workspace: string, work: (root: string) => Promise<Result>): Promise<Result> {
    const start = (): Promise<Result> =>
      work(join(this.#root, createHash('sha256').update(workspace).digest('hex').slice(0, 24)));
    const mine = (this.#queues.get(workspace) ?? Promise.resolve()).then(start, start);
    this.#queues.set(workspace, mine);
    try {
      return await mine;
    } finally {
      if (this.#queues.get(workspace) === mine) this.#queues.delete(workspace);
    }
  }
}
