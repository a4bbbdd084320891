// Turns the paths that a conversation mentions into addresses, for those that the engine says exist.
import type { Clock, Found } from '@belay/wire';
import type { Addresses } from '../view.ts';
import type { Window } from '../window.ts';

/** The rows that wait for an answer are on screen meanwhile, but not yet in the scrollback. */
const CONFIRM_MS = 2_000;
const AHEAD_BYTES = 2 * 1024 * 1024;
/** A file's time comes from a clock that lags by up to a tick of the kernel. */
const TICK_MS = 10;

const NO_ADDRESSES: Addresses = new Map();

/** Never rejects, and never takes long. Small files that have changed since the engine's time `since` are fetched. */
export function linksTo(window: Window, clock: Clock, paths: readonly string[], since: number): Promise<Addresses> {
  const { state } = window.link.state;
  if (state === 'reconnecting' || state === 'ended') return Promise.resolve(NO_ADDRESSES);
  return new Promise((resolve) => {
    const cancel = clock.after(CONFIRM_MS, () => resolve(NO_ADDRESSES));
    confirm(window, paths, since)
      .catch(() => NO_ADDRESSES)
      .then(resolve)
      .then(cancel);
  });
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
