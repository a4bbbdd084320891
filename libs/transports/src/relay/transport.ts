// A window's end of the relay transport: the portable client from @belay/relay, with Node's sockets and cipher.

import type { Environment } from '@belay/home';
import { type Machine, type PairOptions, pairThrough, transportThrough } from '@belay/relay/ends';
import type { Keys } from '@belay/secure';
import { type Clock, systemClock, type Transport } from '@belay/wire';
import { nodeCipher } from './node-cipher.ts';
import { nodeSockets } from './node-socket.ts';

interface Network {
  /** The source of proxy settings. The default is this process's environment. */
  readonly env?: Environment;
}

export function pair(options: Omit<PairOptions, 'connect' | 'clock'> & Network): Promise<Machine> {
  return pairThrough({ ...options, connect: nodeSockets(options.env ?? process.env), clock: systemClock });
}

export function relayTransport(options: { machine: Machine; keys: Keys; clock: Clock } & Network): Transport {
  return transportThrough({ ...options, connect: nodeSockets(options.env ?? process.env), cipher: nodeCipher });
}
