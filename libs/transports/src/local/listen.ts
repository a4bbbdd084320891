// The engine's end of its socket, which only its owner can reach.
import { once } from 'node:events';
import { chmodSync, rmSync } from 'node:fs';
import { createServer } from 'node:net';
import { hostname } from 'node:os';
import { diskRefusal, type Home } from '@belay/home';
import type { Accept, Peer } from '@belay/wire';
import { framed } from '../framed.ts';

const BACKLOG = 1_024;

/** Call only while holding the tenure. Returns the way to stop listening. */
export async function listenLocally(home: Home, accept: Accept): Promise<() => void> {
  const peer: Peer = { via: 'local', device: { id: 'local', name: deviceName() } };
  const path = home.socket;
  const server = createServer((socket) => accept(peer, (listener) => framed(socket, listener)));
  try {
    rmSync(path, { force: true });
    await once(server.listen({ path, backlog: BACKLOG }), 'listening');
    // Its folder has kept others out until now.
    chmodSync(path, 0o600);
  } catch (error) {
    throw diskRefusal(path, error);
  }
  return () => {
    server.close();
    rmSync(path, { force: true });
  };
}

export const deviceName = (): string => hostname().split('.')[0] || 'device';
