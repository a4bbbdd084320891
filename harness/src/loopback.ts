// Starts test servers on loopback, on a port that the kernel chooses.
import { once } from 'node:events';
import type { AddressInfo, Server } from 'node:net';

/** Resolves with the port once the server is listening. */
export async function listenOnLoopback(server: Server): Promise<number> {
  await once(server.listen(0, '127.0.0.1'), 'listening');
  return (server.address() as AddressInfo).port;
}
