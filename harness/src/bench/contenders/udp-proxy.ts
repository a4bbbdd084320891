// A UDP version of the fault proxy, for mosh. It counts bytes, delays datagrams, and can change its source address.
import { createSocket, type RemoteInfo, type Socket } from 'node:dgram';
import { once } from 'node:events';
import type { Direction } from '../../fault-proxy.ts';
import type { NetworkProxy } from './contender.ts';

interface UdpProxy extends NetworkProxy {
  /** A free port for the server to listen on. */
  readonly target: number;
  close(): Promise<void>;
}

export async function startUdpProxy(): Promise<UdpProxy> {
  const bytes = { up: 0, down: 0 };
  const [clientSide, placeholder] = [await bindSocket(), await bindSocket()];
  const target = placeholder.address().port;
  let client: RemoteInfo | undefined;
  let oneWayMs = 0;
  let open = true;

  function forward(direction: Direction, datagram: Buffer): void {
    const deliver = (): void => {
      if (!open) return;
      bytes[direction] += datagram.length;
      if (direction === 'up') serverSide.send(datagram, target, '127.0.0.1');
      else if (client) clientSide.send(datagram, client.port, client.address);
    };
    if (oneWayMs > 0) setTimeout(deliver, oneWayMs);
    else deliver();
  }

  function dial(): Socket {
    return createSocket('udp4', (datagram) => forward('down', datagram)).bind(0, '127.0.0.1');
  }

  let serverSide = dial();
  placeholder.close();
  clientSide.on('message', (datagram, sender) => {
    client = sender;
    forward('up', datagram);
  });
  return {
    url: `udp://127.0.0.1:${clientSide.address().port}`,
    target,
    bytes,
    delay(roundTripMs): void {
      oneWayMs = roundTripMs / 2;
    },
    // UDP has no reset. The equivalent event, a NAT losing its table, gives the client a new address.
    reset(): void {
      serverSide.close();
      serverSide = dial();
    },
    async close(): Promise<void> {
      open = false;
      clientSide.close();
      serverSide.close();
    },
  };
}

async function bindSocket(): Promise<Socket> {
  const socket = createSocket('udp4').bind(0, '127.0.0.1');
  await once(socket, 'listening');
  return socket;
}
