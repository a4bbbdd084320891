// The relay server, which Node or a Worker hosts. The code that connects to a relay is in ../client.

export { MAX_ENGINE_MESSAGE_BYTES, PING, PONG } from '../protocol.ts';
export { relayApp } from './app.ts';
export { PAGE_HEADERS, type PageReader } from './page.ts';
export { Room } from './room.ts';
export type { ConnectRequest, RoomHost, SocketState } from './room-host.ts';
