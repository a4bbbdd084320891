// Notifies every process on this machine that the notes have changed, by touching a file that they watch.
import { utimesSync, watch } from 'node:fs';
import { type Home, touchPrivately } from '@belay/home';
import type { Cancel } from '@belay/wire';

/**
 * Polling covers lost notifications: the writer may be killed before it notifies, or the system may be out of watches.
 */
const RECHECK_MS = 10_000;

export class Bell {
  readonly #home: Home;
  readonly #listeners = new Set<() => void>();
  #stopWatching: Cancel | undefined;

  constructor(home: Home) {
    this.#home = home;
  }

  ring(): void {
    try {
      const now = new Date();
      utimesSync(this.#file(), now, now);
    } catch {
      // The change is already stored, and listeners will see it at their next poll.
    }
  }

  /** The listener may also be called when nothing has changed. */
  listen(listener: () => void): Cancel {
    this.#listeners.add(listener);
    this.#stopWatching ??= this.#watch();
    return () => {
      this.#listeners.delete(listener);
      if (this.#listeners.size > 0) return;
      this.#stopWatching?.();
      this.#stopWatching = undefined;
    };
  }

  #watch(): Cancel {
    const rung = (): void => {
      for (const listener of this.#listeners) listener();
    };
    const recheck = setInterval(rung, RECHECK_MS);
    try {
      const watcher = watch(this.#file(), rung).on('error', () => {});
      return () => {
        clearInterval(recheck);
        watcher.close();
      };
    } catch {
      return () => clearInterval(recheck);
    }
  }

  /**
   * The database itself is not watched. On macOS a watch opens the file, and closing it would release SQLite's locks.
   */
  #file(): string {
    const path = this.#home.run('notes.bell');
    touchPrivately(path);
    return path;
  }
}
