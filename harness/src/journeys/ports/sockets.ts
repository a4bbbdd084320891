// A server and clients for the tests of forwarded ports.
import { once } from 'node:events';
import { type AddressInfo, connect, createServer, type Socket } from 'node:net';
import { text } from 'node:stream/consumers';

const BLOCK = Buffer.alloc(64 * 1024, 'x');

export interface TestServer {
  readonly port: number;
  /** What each connection got after the server had ended its own side, or the code of its error. */
  readonly heard: string[];
  /** The bytes that `flood` has written. */
  readonly flooded: number;
  close(): void;
}

/** The first byte of a connection says what to do: `e`cho, `c`ount until the end, end `f`irst, `r`eset or f`l`ood. */
export async function startTestServer(host: string, port = 0): Promise<TestServer> {
  const sockets = new Set<Socket>();
  const state = { heard: [] as string[], flooded: 0 };
  const flood = (socket: Socket): void => {
    do state.flooded += BLOCK.length;
    while (socket.write(BLOCK));
  };
  const actions: Record<string, (socket: Socket) => unknown> = {
    e: (socket) => socket.pipe(socket),
    c: (socket) => {
      let count = 0;
      socket.on('data', ({ length }) => (count += length)).on('end', () => socket.end(`${count} bytes`));
    },
    f: (socket) => text(socket.end('goodbye')).then((rest) => state.heard.push(rest)),
    r: (socket) => socket.resetAndDestroy(),
    l: (socket) => flood(socket.on('drain', () => flood(socket))),
  };
  const server = createServer({ allowHalfOpen: true }, (socket) => {
    sockets.add(socket.on('error', ({ code = '' }: NodeJS.ErrnoException) => state.heard.push(code)));
    socket.once('readable', () => setImmediate(actions[String(socket.read(1))] ?? (() => socket.end()), socket));
  });
  await once(server.listen({ host, port, backlog: 1_024 }), 'listening');
  return Object.assign(state, {
    port: (server.address() as AddressInfo).port,
    close(): void {
      server.close();
      for (const socket of sockets) socket.destroy();
    },
  });
}

export const dial = (port: number, host = '127.0.0.1'): Socket => connect({ port, host, allowHalfOpen: true });

/** Sends the request, ends that direction, and resolves with the whole reply or the code of the error. */
export const exchange = (port: number, request: string, host?: string): Promise<string> =>
  text(dial(port, host).end(request)).catch(({ code }) => code);

export async function findFreePort(): Promise<number> {
  const server = await startTestServer('127.0.0.1');
  server.close();
  return server.port;
}
