// The engine's end of its sockets, which only its owner can reach: one for windows here, and one for ssh's bridges.
import { once } from 'node:events';
import { chmodSync, existsSync, rmSync, statSync } from 'node:fs';
import { createServer, type Socket } from 'node:net';
import { hostname } from 'node:os';
import { diskRefusal, engineLock, type Home } from '@belay/home';
import type { Peer } from '@belay/wire';
import { framed } from '../framed.ts';
import { type Admit, SshDoor, sshSocket } from './ssh-door.ts';

const BACKLOG = 1_024;
/** How soon a socket that was deleted, as by a cleaner of the temp folder, is back. */
const CHECK_MS = 1_000;

/** Call only while holding the tenure. Returns the way to stop listening. */
export async function listenLocally(home: Home, admit: Admit): Promise<() => void> {
  const peer: Peer = { via: 'local', device: { id: 'local', name: deviceName() } };
  const door = new SshDoor(home, admit);
  const lock = engineLock(home);
  const held = statSync(lock).ino;
  const paths = [home.socket, sshSocket(home)];
  // `home.socket` makes the folder again if need be, and refuses one that another user has made in its place.
  const listen = (): Promise<(() => void)[]> =>
    Promise.all([
      listenAt(home.socket, (socket) => admit(peer, (listener) => framed(socket, listener))),
      listenAt(sshSocket(home), (socket) => void door.enter(socket)),
    ]);
  let stops = await listen();
  let restoring = false;
  const stopAll = (): void => {
    for (const stop of stops.splice(0)) stop();
  };
  const restore = async (): Promise<void> => {
    if (restoring || paths.every((path) => existsSync(path))) return;
    // With the lock file gone too, BELAY_HOME itself was deleted, and may be another engine's by now.
    if (statSync(lock, { throwIfNoEntry: false })?.ino !== held) return;
    restoring = true;
    try {
      // Closing a server deletes its path, so that comes first. Its connections stay open.
      stopAll();
      stops = await listen();
      door.relink();
    } finally {
      restoring = false;
    }
  };
  // After a failure the next check tries again, and meanwhile a dial says what is wrong.
  const checks = setInterval(() => restore().catch(() => {}), CHECK_MS).unref();
  return () => {
    clearInterval(checks);
    stopAll();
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
