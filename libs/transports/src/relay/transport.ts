// A window's end of the relay transport: the portable client from @belay/relay, with Node's sockets and cipher.

import type { Environment } from '@belay/home';
import { type Machine, type PairOptions, pairThrough, transportThrough } from '@belay/relay/ends';
import type { GuestOptions } from '@belay/relay/guest';
import type { Keys } from '@belay/secure';
import { type Clock, systemClock, type Transport } from '@belay/wire';
import { nodeCipher } from './node-cipher.ts';
import { nodeSocketOpener } from './node-socket.ts';

interface ProxyOptions {
  /** The source of proxy settings. The default is this process's environment. */
  readonly env?: Environment;
}

export function pair(options: Omit<PairOptions, 'connect' | 'clock'> & ProxyOptions): Promise<Machine> {
  return pairThrough({ ...options, connect: nodeSocketOpener(options.env ?? process.env), clock: systemClock });
}

export const guestNetwork = (): Omit<GuestOptions, 'link' | 'store'> => ({
  connect: nodeSocketOpener(process.env),
  cipher: nodeCipher,
  clock: systemClock,
});

export function relayTransport(options: { machine: Machine; keys: Keys; clock: Clock } & ProxyOptions): Transport {
  return transportThrough({ ...options, connect: nodeSocketOpener(options.env ?? process.env), cipher: nodeCipher });
}
