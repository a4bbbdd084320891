// What windows and engines need to connect to a relay. This entry point loads neither Hono nor the pairing curve.

export * from '../protocol.ts';
export * from '../records.ts';
export * from '../urls.ts';
export { type PairOptions, pairThrough } from './pair.ts';
export * from './relay-socket.ts';
export { type Machine, transportThrough } from './window-pipe.ts';
