// Chooses the socket to evict from a full room. Rooms have no timers to clear dead sockets, so a new socket always
// replaces an old one.
import { MAX_UNPAIRED_WINDOWS, MAX_WINDOWS } from '../protocol.ts';
import type { SocketState } from './room-host.ts';

const MAX_CLAIMANTS = 8;

const MAX_SOCKETS = {
  claimant: MAX_CLAIMANTS,
  engine: 1,
  window: MAX_WINDOWS,
  stranger: MAX_UNPAIRED_WINDOWS,
} as const;

/**
 * Each role has its own limit. Among windows, the device with the most sockets loses its oldest, so that no device can
 * push out the others. That includes a revoked device, whose ticket the relay still accepts.
 */
export function chooseEviction<Socket>(
  states: ReadonlyMap<Socket, SocketState>,
  role: SocketState['role'],
): Socket | undefined {
  const peers = [...states].filter(([, state]) => state.role === role);
  if (peers.length < MAX_SOCKETS[role]) return undefined;
  const byDevice = Map.groupBy(peers, ([, state]) => (state.role === 'window' ? state.device : ''));
  const largest = [...byDevice.values()].reduce((most, group) => (group.length > most.length ? group : most));
  return largest.reduce((oldest, peer) => (peer[1].since < oldest[1].since ? peer : oldest))[0];
}
