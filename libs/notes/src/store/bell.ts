// Tells every process on this machine that the notes have changed, by touching a file that they watch.
import { utimesSync, watch } from 'node:fs';
import { type Home, touchPrivately } from '@belay/home';
import type { Cancel } from '@belay/wire';

/** For a ring that was lost, because its process was killed first or the system had no watch to spare. */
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
      // The change is stored, and listeners find it at their next recheck.
    }
  }

  /** It may also ring when nothing has changed. */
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

  /** Not the store itself: on macOS a watch opens its file, and closing that would drop SQLite's locks. */
  #file(): string {
    const path = this.#home.run('notes.bell');
    touchPrivately(path);
    return path;
  }
}
