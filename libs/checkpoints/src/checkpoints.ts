// An engine's checkpoints: everything that it asks of this library.
import { join } from 'node:path';
import type { Environment, Turn, TurnOutcome } from '@belay/agent';
import { makeFolder } from '@belay/home';
import { type Clock, messageOf } from '@belay/wire';
import { Catalogue } from './catalogue.ts';
import { diff } from './diff.ts';
import { Recorder } from './recorder.ts';
import { restore } from './restore.ts';
import { Sites, type Surroundings } from './sites.ts';
import { makeWorktree } from './worktree.ts';

export interface CheckpointsOptions extends Surroundings {
  readonly clock: Clock;
}

export interface Listed {
  readonly number: number;
  /** How the message starts whose turn came after it. */
  readonly gist: string;
  readonly at: number;
}

const TASKS: Readonly<Record<string, typeof diff>> = { diff, undo: restore, restore };

export class Checkpoints {
  readonly #options: CheckpointsOptions;
  readonly #recorder: Recorder;

  constructor(options: CheckpointsOptions) {
    const root = makeFolder(join(options.home.root, 'checkpoints'));
    this.#options = options;
    this.#recorder = new Recorder(new Catalogue(join(root, 'catalogue.db')), new Sites(options, root), options.clock);
  }

  /** Runs the tasks `undo`, `restore` and `diff`. */
  async run(turn: Turn): Promise<TurnOutcome> {
    try {
      await TASKS[turn.task?.name ?? '']?.(this.#recorder, turn);
      return { status: 'done' };
    } catch (error) {
      return turn.signal.aborted ? { status: 'done' } : { status: 'failed', sentence: messageOf(error) };
    }
  }

  async beforeChange(turn: Turn): Promise<void> {
    // A restore makes its own, which must be the very one that it checks its plan against.
    if (!TASKS[turn.task?.name ?? '']) await this.#recorder.beforeChange(turn);
  }

  afterTurn(turn: Turn): Promise<void> {
    return this.#recorder.afterTurn(turn);
  }

  /** Newest first. */
  list(conversation: string): Listed[] {
    const checkpoints = this.#recorder.catalogue.of(conversation);
    return checkpoints.map(({ number, gist, began }) => ({ number, gist, at: began })).reverse();
  }

  /** Makes a separate git worktree with the workspace's uncommitted work, and returns the workspace's place in it. */
  async worktree(workspace: string, settings: Environment): Promise<string> {
    const { home, userHome } = this.#options;
    const bounds = await this.#recorder.sites.boundsOf(workspace, workspace);
    return makeWorktree({ workspace, bounds, settings, homes: [home.root, userHome] });
  }

  /** Deletes a conversation's checkpoints, and the files that no other conversation's hold. */
  async forget(conversation: string, workspace: string, settings: Environment): Promise<void> {
    const { catalogue, sites } = this.#recorder;
    await sites.release(workspace, conversation, () => catalogue.isUsedBesides(conversation, workspace), settings);
    catalogue.forget(conversation);
  }

  close(): void {
    this.#recorder.catalogue.close();
  }
}
