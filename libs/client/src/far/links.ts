// Turns the paths that a conversation mentions into addresses, for those that the engine says exist.
import type { Clock, Found } from '@belay/wire';
import type { Addresses } from '../view.ts';
import type { Window } from '../window.ts';

/** The rows that wait for an answer are on screen meanwhile, but not yet in the scrollback. */
const CONFIRM_MS = 2_000;
/** Between requests to another machine. One for each row would add a third to the bytes of a streaming reply. */
const GATHER_MS = 800;
const AHEAD_BYTES = 2 * 1024 * 1024;
/** A file's time comes from a clock that lags by up to a tick of the kernel. */
const TICK_MS = 10;

const NO_ADDRESSES: Addresses = new Map();

export class Links {
  readonly #window: Window;
  readonly #clock: Clock;
  #askedAt = Number.NEGATIVE_INFINITY;
  #gathering: { readonly paths: Set<string>; readonly addresses: Promise<Addresses> } | undefined;

  constructor(window: Window, clock: Clock) {
    this.#window = window;
    this.#clock = clock;
  }

  /** Never rejects, and never takes long. Small files that have changed since the engine's time `since` are fetched. */
  to(paths: readonly string[], since: number): Promise<Addresses> {
    const { state } = this.#window.link.state;
    if (state === 'reconnecting' || state === 'ended') return Promise.resolve(NO_ADDRESSES);
    const wait = this.#window.isLocal ? 0 : Math.min(GATHER_MS, this.#askedAt + GATHER_MS - this.#clock.now());
    if (wait <= 0 && !this.#gathering) return this.#ask(paths, since);
    if (!this.#gathering) {
      const gathered = new Set<string>();
      const addresses = new Promise<void>((resolve) => this.#clock.after(wait, resolve)).then(() => {
        this.#gathering = undefined;
        return this.#ask([...gathered], since);
      });
      this.#gathering = { paths: gathered, addresses };
    }
    for (const path of paths) this.#gathering.paths.add(path);
    return this.#gathering.addresses;
  }

  #ask(paths: readonly string[], since: number): Promise<Addresses> {
    this.#askedAt = this.#clock.now();
    return new Promise((resolve) => {
      const cancel = this.#clock.after(CONFIRM_MS, () => resolve(NO_ADDRESSES));
      confirm(this.#window, paths, since)
        .catch(() => NO_ADDRESSES)
        .then(resolve)
        .then(cancel);
    });
  }
}

async function confirm(window: Window, paths: readonly string[], since: number): Promise<Addresses> {
  const addresses = new Map<string, string>();
  for (const [path, found] of await window.far.stat(paths)) {
    const viewer = await window.viewer();
    if (viewer || window.isLocal) addresses.set(path, viewer?.address(found) ?? fileAddress(found));
    if (found.kind === 'file' && found.size <= AHEAD_BYTES && found.modified >= since - TICK_MS) {
      viewer?.fetchAhead(found);
    }
  }
  return addresses;
}

const fileAddress = ({ path }: Found): string => `file://${path.split('/').map(encodeURIComponent).join('/')}`;
