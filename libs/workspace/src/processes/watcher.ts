// Ends a process with all that it started, in whatever group or session, when told to or when this process dies (E3).

import { randomInt } from 'node:crypto';
import { startExitHook } from './exit-hook.ts';
import type { Subprocess } from './start.ts';
import { MARK_VARIABLE, watcherScript } from './watcher-script.ts';

/** What a command's descendants inherit, by which they are found after their parents have gone. */
export interface Mark {
  readonly value: string;
  /** The command gets these variables, and runs this line of bash first. */
  readonly env: Readonly<Record<string, string>>;
  readonly prelude: string;
}

export interface Watched {
  /** A process that was spawned `detached`, and so leads a session. */
  readonly leader: number;
  /** Without one, a daemon that has left both the session and its parent is left alone. */
  readonly mark?: Mark;
  readonly secondsBeforeTerm: number;
  readonly secondsBeforeKill: number;
}

export function newMark(): Mark {
  const value = String(randomInt(2 ** 47, 2 ** 48));
  if (process.platform === 'linux') return { value, env: {}, prelude: `ulimit -S -x ${value}` };
  return { value, env: { [MARK_VARIABLE]: value }, prelude: '' };
}

export class Watcher {
  readonly #done = Promise.withResolvers<void>();
  readonly #listed = Promise.withResolvers<void>();
  #watched: Omit<Watched, 'leader'> & { readonly leader: number | 'none' };
  #child: Subprocess;
  #state: 'watching' | 'ending' | 'over' = 'watching';

  constructor(watched: Watched) {
    this.#watched = watched;
    this.#child = this.#start();
  }

  /** False once there is nothing left that it would end. */
  get isWatching(): boolean {
    return this.#state !== 'over';
  }

  /** Resolves during `end`, once the leader may exit without its children being lost from sight. */
  get listed(): Promise<void> {
    return this.#listed.promise;
  }

  /** Resolves when they have ended, or have been sent SIGKILL in vain. */
  end(): Promise<void> {
    if (this.#state !== 'watching') return this.#done.promise;
    this.#state = 'ending';
    this.#child.stdin?.end();
    return this.#done.promise;
  }

  /** Ends what is left in the leader's session, whose id may then be reused. Daemons run on until `end`. */
  leaderExited(): void {
    if (this.#state !== 'watching') return;
    this.#watched = { ...this.#watched, leader: 'none' };
    this.#child.stdin?.write('exited\n');
  }

  /** Leaves them running for good. */
  release(): void {
    if (this.#state !== 'watching') return;
    this.#child.stdin?.end('release\n');
    this.#finish();
  }

  #start(): Subprocess {
    const { leader, mark, secondsBeforeTerm, secondsBeforeKill } = this.#watched;
    const args = [leader, mark?.value ?? 'none', secondsBeforeTerm, secondsBeforeKill];
    const child = startExitHook(watcherScript(process.platform), args);
    child.stdout?.on('data', () => this.#listed.resolve());
    child.on('error', () => this.#abandon());
    child.on('exit', (_status, signal) => (signal === 'SIGKILL' && this.isWatching ? this.#restart() : this.#finish()));
    return child;
  }

  #restart(): void {
    this.#child = this.#start();
    if (this.#state === 'ending') this.#child.stdin?.end();
  }

  /** There is no room for another process, and one that nothing could end must not run. */
  #abandon(): void {
    const { leader } = this.#watched;
    try {
      if (this.isWatching && leader !== 'none') process.kill(-leader, 'SIGKILL');
    } catch {
      // It has ended by itself.
    }
    this.#finish();
  }

  #finish(): void {
    this.#state = 'over';
    this.#listed.resolve();
    this.#done.resolve();
  }
}
