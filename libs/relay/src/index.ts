// The relay itself, for a runtime to host. What connects to it is in ends.ts.
export { type Runtime, relayApp } from './app.ts';
export { PAGE_HEADERS, type PageFiles } from './page.ts';
export { MAX_TRUNK_BYTES, PING, PONG } from './protocol.ts';
export { Room } from './room.ts';
export type { Arrival, RoomHost, Seat } from './seat.ts';
