// A window's copy of the custom commands that the engine has found for a conversation.
import type { Clock, CustomCommand } from '@belay/wire';

/** How long the copy is used before it is fetched again, so that typing a name does not send a request for each key. */
const FRESH_MS = 3_000;
/** Over a slow connection, the menu opens after this long with the commands that are known. */
const MENU_WAIT_MS = 1_000;
const POLL_MS = 1_000;
const MAX_POLLS = 60;

export class CustomCommandList {
  known: readonly CustomCommand[] = [];
  readonly #clock: Clock;
  readonly #fetch: () => Promise<CustomCommand[]>;
  #watcher: (() => void) | undefined;
  #latest: { readonly at: number; readonly done: Promise<void> } | undefined;

  constructor(clock: Clock, fetch: () => Promise<CustomCommand[]>) {
    this.#clock = clock;
    this.#fetch = fetch;
  }

  /** Never rejects. Offline, or with an engine that has no custom commands, the copy stays as it is. */
  reload(): Promise<void> {
    const done = this.#fetch().then(
      (commands) => {
        this.known = commands;
      },
      () => {},
    );
    this.#latest = { at: this.#clock.now(), done };
    return done;
  }

  /** Reloads a copy that is old, but waits only briefly. `outdated` is called once, if the copy changes afterwards. */
  async refresh(outdated?: () => void): Promise<void> {
    const latest = this.#latest;
    const done = latest && this.#clock.now() - latest.at <= FRESH_MS ? latest.done : this.reload();
    await new Promise<void>((resolve) => {
      const cancel = this.#clock.after(MENU_WAIT_MS, resolve);
      void done.then(cancel).then(resolve);
    });
    if (outdated) void this.#watch(done, outdated);
  }

  /** Waits for a slow reply, and then for the MCP servers that are starting. Only the newest caller is told. */
  async #watch(done: Promise<void>, outdated: () => void): Promise<void> {
    this.#watcher = outdated;
    const shown = JSON.stringify(this.known);
    await done;
    for (let polls = 0; this.#watcher === outdated; polls++) {
      if (JSON.stringify(this.known) !== shown) return outdated();
      if (polls === MAX_POLLS || !this.known.some(({ isStarting }) => isStarting)) return;
      await new Promise<void>((resolve) => this.#clock.after(POLL_MS, resolve));
      if (this.#watcher === outdated) await this.reload();
    }
  }
}
