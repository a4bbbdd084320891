// Caches the paths of each workspace in which a user is completing an `@` mention.
import { Alarm, type Clock } from '@belay/wire';
import { FuzzyPaths } from './fuzzy-paths.ts';

const MAX_WORKSPACES = 8;
const KEEP_MS = 60_000;
/** Keystrokes this close together share a list. After a longer pause it is refreshed, since files may have changed. */
const PAUSE_MS = 1_500;
/** If a refresh takes longer than this, the old list answers this keystroke and the new list the next one. */
const REFRESH_WAIT_MS = 60;

type ListPaths = (signal: AbortSignal) => Promise<string[]>;

interface CacheEntry {
  readonly expiry: Alarm;
  usedAt: number;
  paths?: FuzzyPaths;
  refreshing?: Promise<FuzzyPaths>;
}

export class PathCache {
  readonly #clock: Clock;
  readonly #entries = new Map<string, CacheEntry>();
  readonly #closed = new AbortController();

  constructor(clock: Clock) {
    this.#clock = clock;
  }

  async get(workspace: string, list: ListPaths): Promise<FuzzyPaths> {
    const clock = this.#clock;
    const entry: CacheEntry = this.#entries.get(workspace) ?? {
      expiry: new Alarm(clock, () => this.#entries.delete(workspace)),
      usedAt: 0,
    };
    const { paths, usedAt } = entry;
    this.#entries.delete(workspace);
    this.#entries.set(workspace, entry);
    for (const [oldest, { expiry }] of [...this.#entries].slice(0, -MAX_WORKSPACES)) {
      expiry.clear();
      this.#entries.delete(oldest);
    }
    entry.expiry.set(KEEP_MS);
    entry.usedAt = clock.now();
    if (paths && (entry.refreshing || entry.usedAt - usedAt < PAUSE_MS)) return paths;
    entry.refreshing ??= this.#refresh(entry, list);
    if (!paths) return entry.refreshing;
    return Promise.race([
      entry.refreshing,
      new Promise<FuzzyPaths>((resolve) => clock.after(REFRESH_WAIT_MS, () => resolve(paths))),
    ]);
  }

  close(): void {
    this.#closed.abort();
    for (const { expiry } of this.#entries.values()) expiry.clear();
  }

  async #refresh(entry: CacheEntry, list: ListPaths): Promise<FuzzyPaths> {
    try {
      entry.paths = new FuzzyPaths(await list(this.#closed.signal));
      return entry.paths;
    } finally {
      entry.refreshing = undefined;
    }
  }
}
