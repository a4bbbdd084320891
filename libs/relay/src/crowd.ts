// Who must go when a room is full. With no timer to clear out dead sockets, a newcomer always displaces an old one.
import { MAX_STRANGERS, MAX_WINDOWS } from './protocol.ts';
import type { Seat } from './seat.ts';

const MAX_CLAIMANTS = 8;

const ALLOWANCE = { claimant: MAX_CLAIMANTS, engine: 1, window: MAX_WINDOWS, stranger: MAX_STRANGERS } as const;

/**
 * Roles never displace each other. Among windows it is the oldest of the device that has most, so that one device,
 * even a revoked one whose ticket still looks good, cannot crowd out the rest.
 */
export function displaced<Socket>(seats: ReadonlyMap<Socket, Seat>, role: Seat['role']): Socket | undefined {
  const peers = [...seats].filter(([, seat]) => seat.role === role);
  if (peers.length < ALLOWANCE[role]) return undefined;
  const byDevice = Map.groupBy(peers, ([, seat]) => (seat.role === 'window' ? seat.device : ''));
  const largest = [...byDevice.values()].reduce((most, group) => (group.length > most.length ? group : most));
  return largest.reduce((oldest, peer) => (peer[1].since < oldest[1].since ? peer : oldest))[0];
}
