// A window's part in moving its conversation. The code for that loads only once a move is asked for or suspected.
import type { Cancel } from '@belay/wire';
import type { MovedAway } from '../window/flush-outboxes.ts';
import type { WindowOptions } from '../window/window-options.ts';
import type { Follower } from './follower.ts';
import type { DirectoryEntry } from './machine-directory.ts';
import type { MoveContext } from './move-context.ts';
import type { WindowMover } from './window-mover.ts';

/** Where the surface is to open its next window, and with which options. */
export interface Arrival {
  readonly machine: DirectoryEntry;
  readonly options: Pick<WindowOptions, 'target' | 'windowId' | 'firstNotice'>;
}

interface Moves {
  readonly follower: Follower;
  readonly mover: WindowMover;
}

export class LazyMoves {
  readonly #context: MoveContext;
  readonly #unsubscribe: Cancel | undefined;
  #loading: Promise<Moves> | undefined;
  #loaded: Moves | undefined;
  #isClosed = false;

  constructor(context: MoveContext) {
    this.#context = context;
    this.#unsubscribe = context.machines?.subscribe(() => this.changed());
  }

  load(): Promise<Moves> {
    this.#loading ??= import('./window-mover.ts').then(
      ({ createMoves }) => (this.#loaded = createMoves(this.#context)),
      (error: unknown) => {
        this.#loading = undefined;
        throw error;
      },
    );
    return this.#loading;
  }

  /** Call whenever the open window has changed. A conversation can also move while its machine is out of reach. */
  changed(): void {
    const { window, machines } = this.#context;
    if (this.#isClosed) return;
    this.#loaded?.follower.changed();
    const isLost = window.engine.state.state === 'reconnecting' && machines?.lists.some(({ isLive }) => isLive);
    // If the code cannot be fetched, the next change tries again.
    if (!this.#loading && (window.session.status.moved || isLost))
      this.load().then(
        () => this.changed(),
        () => {},
      );
  }

  /** Delivers what closed windows left for conversations that have since moved. */
  async deliver(conversations: readonly MovedAway[]): Promise<void> {
    await (await this.load()).follower.deliver(conversations);
  }

  /** Resolves with what the user should know about a move that closing the window has cut short. */
  async close(): Promise<string | undefined> {
    this.#isClosed = true;
    this.#unsubscribe?.();
    const moves = await this.#loading?.catch(() => undefined);
    moves?.follower.close();
    return moves?.mover.close();
  }
}
