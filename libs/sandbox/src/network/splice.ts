// Joins two sockets, and listens on addresses.
import { once } from 'node:events';
import type { ListenOptions, Server } from 'node:net';
import type { Duplex } from 'node:stream';

/** Both sockets must allow half-open connections, so that a client can end its request and still read the reply. */
export function splice(one: Duplex, other: Duplex): void {
  for (const [from, to] of [
    [one, other],
    [other, one],
  ] as const) {
    from.on('error', () => to.destroy()).on('close', () => from.readableEnded || to.destroy());
    from.pipe(to);
  }
}

/** Resolves with false if the address is taken or not allowed. */
export function tryListen(server: Server, address: ListenOptions): Promise<boolean> {
  const listening = once(server, 'listening').then(
    () => true,
    () => false,
  );
  server.listen(address);
  return listening;
}
