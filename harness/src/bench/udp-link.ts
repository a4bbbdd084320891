// A UDP version of the fault proxy, for mosh. It counts bytes, delays datagrams, and can change its source address.
import { createSocket, type RemoteInfo, type Socket } from 'node:dgram';
import { once } from 'node:events';
import type { Direction } from '../fault-proxy.ts';
import type { Link } from './contenders/contender.ts';

export interface UdpLink extends Link {
  /** A free port for the server to listen on. */
  readonly target: number;
  close(): Promise<void>;
}

export async function startUdpLink(): Promise<UdpLink> {
  const bytes = { up: 0, down: 0 };
  const [front, placeholder] = [await bound(), await bound()];
  const target = placeholder.address().port;
  let client: RemoteInfo | undefined;
  let oneWayMs = 0;
  let open = true;

  function carry(direction: Direction, datagram: Buffer): void {
    const deliver = (): void => {
      if (!open) return;
      bytes[direction] += datagram.length;
      if (direction === 'up') back.send(datagram, target, '127.0.0.1');
      else if (client) front.send(datagram, client.port, client.address);
    };
    if (oneWayMs > 0) setTimeout(deliver, oneWayMs);
    else deliver();
  }

  function dial(): Socket {
    return createSocket('udp4', (datagram) => carry('down', datagram)).bind(0, '127.0.0.1');
  }

  let back = dial();
  placeholder.close();
  front.on('message', (datagram, sender) => {
    client = sender;
    carry('up', datagram);
  });
  return {
    url: `udp://127.0.0.1:${front.address().port}`,
    target,
    bytes,
    delay(roundTripMs): void {
      oneWayMs = roundTripMs / 2;
    },
    // UDP has no reset. The equivalent event, a NAT losing its table, gives the client a new address.
    reset(): void {
      back.close();
      back = dial();
    },
    async close(): Promise<void> {
      open = false;
      front.close();
      back.close();
    },
  };
}

async function bound(): Promise<Socket> {
  const socket = createSocket('udp4').bind(0, '127.0.0.1');
  await once(socket, 'listening');
  return socket;
}
