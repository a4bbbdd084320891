// Ends a process and all its descendants, in any group or session, on request or when this process dies (E3).

import { randomInt } from 'node:crypto';
import { startExitHook } from './exit-hook.ts';
import type { Subprocess } from './start.ts';
import { MARK_VARIABLE, watcherScript } from './watcher-script.ts';

/** A value that a command's descendants inherit, so that they can be found after their parents have exited. */
export interface Mark {
  readonly value: string;
  /** Give the command these variables, and run this line of bash before it. */
  readonly env: Readonly<Record<string, string>>;
  readonly prelude: string;
}

export interface Watched {
  /** A process that was started `detached`, and so leads a session. */
  readonly leader: number;
  /** Without a mark, a daemon that has left both its session and its parent is not found. */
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

  /** False once there is nothing left to end. */
  get isWatching(): boolean {
    return this.#state !== 'over';
  }

  /** Resolves during `end`, once the descendants are listed. The leader may then exit without hiding them. */
  get listed(): Promise<void> {
    return this.#listed.promise;
  }

  /** Resolves when the processes have ended, or have survived SIGKILL. */
  end(): Promise<void> {
    if (this.#state !== 'watching') return this.#done.promise;
    this.#state = 'ending';
    this.#child.stdin?.end();
    return this.#done.promise;
  }

  /** Ends the rest of the leader's session, whose id may then be reused. Daemons keep running until `end`. */
  leaderExited(): void {
    if (this.#state !== 'watching') return;
    this.#watched = { ...this.#watched, leader: 'none' };
    this.#child.stdin?.write('exited\n');
  }

  /** Stops watching, and leaves the processes running. */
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

  /** The watcher could not start, so the command is killed: a process that nothing can end must not run. */
  #abandon(): void {
    const { leader } = this.#watched;
    try {
      if (this.isWatching && leader !== 'none') process.kill(-leader, 'SIGKILL');
    } catch {
      // The group has already ended.
    }
    this.#finish();
  }

  #finish(): void {
    this.#state = 'over';
    this.#listed.resolve();
    this.#done.resolve();
  }
}
