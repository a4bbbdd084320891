// Notifies every process on this machine that the notes have changed, by touching a file that they watch.
import { type FSWatcher, utimesSync, watch } from 'node:fs';
import { ensurePrivateFile, type Home } from '@belay/home';
import type { Cancel } from '@belay/wire';

/** Polling covers lost notifications: a writer may be killed before it notifies, or no watch may be available. */
const POLL_MS = 10_000;

export class ChangeSignal {
  readonly #home: Home;
  readonly #listeners = new Set<() => void>();
  #stopWatching: Cancel | undefined;

  constructor(home: Home) {
    this.#home = home;
  }

  notify(): void {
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
    const callListeners = (): void => {
      for (const listener of this.#listeners) listener();
    };
    const poll = setInterval(callListeners, POLL_MS);
    let watcher: FSWatcher | undefined;
    try {
      watcher = watch(this.#file(), callListeners).on('error', () => {});
    } catch {
      // Without a watch, listeners still see each change at the next poll.
    }
    return () => {
      clearInterval(poll);
      watcher?.close();
    };
  }

  /** The database is not watched, since on macOS a watch opens the file, and closing it releases SQLite's locks. */
  #file(): string {
    const path = this.#home.run('notes.bell');
    ensurePrivateFile(path);
    return path;
  }
}
