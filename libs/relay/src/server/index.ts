// The relay server, which Node or a Worker hosts. The code that connects to a relay is in ../client.

export { MAX_TRUNK_BYTES, PING, PONG } from '../protocol.ts';
export { relayApp } from './app.ts';
export { PAGE_HEADERS, type PageReader } from './page.ts';
export { Room } from './room.ts';
export type { Arrival, RoomHost, Seat } from './room-host.ts';
