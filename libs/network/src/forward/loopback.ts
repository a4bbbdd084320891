// Dials and listens on this machine's loopback, in both address families and nowhere else.
import { once } from 'node:events';
import { type AddressInfo, connect, createServer, type Server, type Socket } from 'node:net';
import { causeOf, codeOf } from '@belay/home';
import { portRefusals } from '@belay/wire';

const SOCKET_OPTIONS = { allowHalfOpen: true, noDelay: true };
const BACKLOG = 1_024;
const NO_IPV6 = ['EADDRNOTAVAIL', 'EAFNOSUPPORT'];
/** The system picks a number that is free in one family, which may be taken in the other. */
const ANY_PORT: readonly number[] = [0, 0, 0];

export interface LoopbackListener {
  readonly port: number;
  /** Stops listening. Connections that were made stay open. */
  close(): void;
}

export function dialLoopback(port: number, only?: '::1'): Promise<Socket> {
  const dial = async (host: string): Promise<Socket> => {
    const socket = connect({ ...SOCKET_OPTIONS, host, port });
    await once(socket, 'connect');
    return socket;
  };
  return only ? dial(only) : dial('127.0.0.1').catch(() => dial('::1'));
}

/** Takes the first of `ports` that is free in both families. Failing that, it takes any port unless `isExact`. */
export async function listenOnLoopback(
  { ports, isExact = false }: { readonly ports: readonly number[]; readonly isExact?: boolean },
  connected: (socket: Socket) => void,
): Promise<LoopbackListener> {
  let cause: string | undefined;
  for (const port of isExact ? ports : [...ports, ...ANY_PORT]) {
    try {
      return await listenOnBoth(port, connected);
    } catch (error) {
      cause ??= codeOf(error) === 'EADDRINUSE' ? 'it is in use' : causeOf(error);
    }
  }
  throw portRefusals.cannotListen(ports[0] ?? 0, cause ?? 'no cause given');
}

/** A reset tells the other program that its stream was cut, where a close would pass for the end of it. */
export function resetSocket(socket: Socket): void {
  socket.on('error', () => {});
  // A socket whose end is being sent cannot be reset.
  const isEnding = socket.writableEnded && !socket.writableFinished && socket.writableLength === 0;
  if (socket.destroyed || isEnding) socket.destroy();
  else socket.resetAndDestroy();
}

async function listenOnBoth(wanted: number, connected: (socket: Socket) => void): Promise<LoopbackListener> {
  if (wanted !== 0 && process.platform !== 'linux') await assertNothingAnswers(wanted);
  const ipv4 = await listen('127.0.0.1', wanted, connected);
  const { port } = ipv4.address() as AddressInfo;
  const ipv6 = await listen('::1', port, connected).catch((error: unknown) => {
    if (NO_IPV6.includes(causeOf(error))) return undefined;
    ipv4.close();
    throw error;
  });
  return {
    port,
    close(): void {
      for (const server of [ipv4, ipv6]) server?.close();
    },
  };
}

/** macOS lets a listener on the loopback take the connections of one that is on every address. */
async function assertNothingAnswers(port: number): Promise<void> {
  const socket = await dialLoopback(port).catch(() => undefined);
  socket?.destroy();
  if (socket) throw Object.assign(new Error(`Port ${port} is in use.`), { code: 'EADDRINUSE' });
}

async function listen(host: string, port: number, connected: (socket: Socket) => void): Promise<Server> {
  const server = createServer(SOCKET_OPTIONS, connected).listen({ host, port, backlog: BACKLOG });
  await once(server, 'listening');
  // A later error is one connection that could not be accepted, for want of file descriptors.
  return server.on('error', () => {});
}
