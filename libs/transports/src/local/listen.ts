// The engine's two owner-only Unix sockets: one for local windows, and one for ssh bridges.
import { once } from 'node:events';
import { chmodSync, existsSync, rmSync, statSync } from 'node:fs';
import { createServer, type Socket } from 'node:net';
import { hostname } from 'node:os';
import { diskRefusal, engineLockPath, type Home } from '@belay/home';
import type { Peer } from '@belay/wire';
import { framedPipe } from '../framed-pipe.ts';
import { type AcceptConnection, SshAcceptor, sshSocketPath } from './ssh-acceptor.ts';

const BACKLOG = 1_024;
/** How often to check whether a socket file was deleted, for example by a temp folder cleaner, and recreate it. */
const CHECK_MS = 1_000;

/** The caller must hold the engine lock. Returns a function that stops listening. */
export async function listenLocally(home: Home, accept: AcceptConnection): Promise<() => void> {
  const peer: Peer = { via: 'local', device: { id: 'local', name: deviceName() } };
  const sshAcceptor = new SshAcceptor(home, accept);
  const lock = engineLockPath(home);
  const lockInode = statSync(lock).ino;
  const paths = [home.socket, sshSocketPath(home)];
  // `home.socket` recreates its folder if needed, and throws if another user has created that folder instead.
  const listen = (): Promise<(() => void)[]> =>
    Promise.all([
      listenAt(home.socket, (socket) => accept(peer, (listener) => framedPipe(socket, socket, listener))),
      listenAt(sshSocketPath(home), (socket) => void sshAcceptor.accept(socket)),
    ]);
  let closers = await listen();
  let restoring = false;
  const stopAll = (): void => {
    for (const stop of closers.splice(0)) stop();
  };
  const restore = async (): Promise<void> => {
    if (restoring || paths.every((path) => existsSync(path))) return;
    // If the lock file is gone too, BELAY_HOME itself was deleted, and may belong to another engine by now.
    if (statSync(lock, { throwIfNoEntry: false })?.ino !== lockInode) return;
    restoring = true;
    try {
      // Closing a server deletes its socket file, so the old servers are closed first. Their connections stay open.
      stopAll();
      closers = await listen();
      sshAcceptor.restoreSymlinks();
    } finally {
      restoring = false;
    }
  };
  // After a failure the next check retries. Until then, a window that tries to connect reports the problem.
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
    // Until this point, the folder's mode has kept other users out.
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
