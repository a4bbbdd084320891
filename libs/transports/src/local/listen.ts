// The engine's end of its sockets, which only its owner can reach: one for windows here, and one for ssh's bridges.
import { once } from 'node:events';
import { chmodSync, rmSync } from 'node:fs';
import { createServer, type Socket } from 'node:net';
import { hostname } from 'node:os';
import { diskRefusal, type Home } from '@belay/home';
import type { Peer } from '@belay/wire';
import { framed } from '../framed.ts';
import { type Admit, SshDoor, sshSocket } from './ssh-door.ts';

const BACKLOG = 1_024;

/** Call only while holding the tenure. Returns the way to stop listening. */
export async function listenLocally(home: Home, admit: Admit): Promise<() => void> {
  const peer: Peer = { via: 'local', device: { id: 'local', name: deviceName() } };
  const door = new SshDoor(home, admit);
  const stops = await Promise.all([
    listenAt(home.socket, (socket) => admit(peer, (listener) => framed(socket, listener))),
    listenAt(sshSocket(home), (socket) => void door.enter(socket)),
  ]);
  return () => {
    for (const stop of stops) stop();
  };
}

export async function listenAt(path: string, connected: (socket: Socket) => void): Promise<() => void> {
  const server = createServer(connected);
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
