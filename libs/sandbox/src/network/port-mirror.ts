// Mirrors the ports that jobs listen on to the machine's loopback, so that the user's browser can reach them (X3).
import { type AddressInfo, connect, createServer, type Server } from 'node:net';
import type { Loopback } from '../backend.ts';
import { listListeningPorts } from '../linux/proc-net.ts';
import { splice, tryListen } from './splice.ts';

const MAX_MIRRORS = 16;

export interface MirroredPort {
  readonly inside: number;
  readonly outside: number;
}

interface Mirror {
  readonly inside: number;
  readonly path: string;
  outside?: number;
  server?: Server;
}

export class PortMirror {
  readonly #loopback: Loopback;
  /** By the address in the sandbox. A closed mirror is kept, so that a restarted server gets the same port again. */
  readonly #mirrors = new Map<string, Mirror>();
  #isClosed = false;

  constructor(loopback: Loopback) {
    this.#loopback = loopback;
  }

  /** Mirrors these ports and no others, and returns those that have a new number. `reserved` are never taken outside. */
  async update(
    listening: [port: number, host: string][],
    reserved: () => Promise<readonly number[]>,
  ): Promise<MirroredPort[]> {
    const wanted = new Map(
      listening
        .sort(([a], [b]) => a - b)
        .slice(0, MAX_MIRRORS)
        .map((each) => [each.join(), each]),
    );
    for (const [key, mirror] of this.#mirrors) if (!wanted.has(key)) stop(mirror);
    const added: MirroredPort[] = [];
    for (const [key, [inside, host]] of wanted) {
      const mirror = this.#mirrors.get(key) ?? { inside, path: await this.#loopback.expose(host, inside) };
      this.#mirrors.set(key, mirror);
      if (mirror.server) continue;
      const before = mirror.outside;
      // A server on another of the machine's addresses, such as ::1, would not make `listen` fail.
      await listen(mirror, before ?? inside, [...listListeningPorts('self').keys(), ...(await reserved())]);
      if (this.#isClosed) stop(mirror);
      else if (mirror.outside && mirror.outside !== before) added.push({ inside, outside: mirror.outside });
    }
    return added;
  }

  list(): MirroredPort[] {
    return [...this.#mirrors.values()].flatMap(({ inside, outside, server }) =>
      server && outside ? [{ inside, outside }] : [],
    );
  }

  /** Whether this port of the machine is one of the mirrors. */
  has(outside: number): boolean {
    return [...this.#mirrors.values()].some((mirror) => mirror.server && mirror.outside === outside);
  }

  close(): void {
    this.#isClosed = true;
    for (const mirror of this.#mirrors.values()) stop(mirror);
  }
}

async function listen(mirror: Mirror, preferred: number, taken: readonly number[]): Promise<void> {
  const options = { allowHalfOpen: true, noDelay: true };
  for (const port of taken.includes(preferred) ? [0, 0] : [preferred, 0]) {
    const server = createServer(options, (socket) => splice(socket, connect({ ...options, path: mirror.path })));
    if (!(await tryListen(server, { host: '127.0.0.1', port }))) continue;
    const outside = (server.address() as AddressInfo).port;
    if (!taken.includes(outside)) return void Object.assign(mirror, { server, outside });
    server.close();
  }
}

function stop(mirror: Mirror): void {
  mirror.server?.close();
  mirror.server = undefined;
}
