// Hosts one room in a Durable Object that hibernates. Each socket's state is stored in its attachment, and the runtime
// answers pings without waking the object.
import { DurableObject } from 'cloudflare:workers';
import { type ConnectRequest, PING, PONG, Room, type RoomHost } from '@belay/relay';

/** Carries the JoinRequest. It can be trusted because only the Worker can reach the object. */
export const JOIN_HEADER = 'belay-arrival';

export class RoomObject extends DurableObject<unknown> {
  readonly #room: Room<WebSocket>;

  constructor(state: DurableObjectState, env: unknown) {
    super(state, env);
    state.setWebSocketAutoResponse(new WebSocketRequestResponsePair(PING, PONG));
    this.#room = new Room(createHost(state), state.getWebSockets());
  }

  override async fetch(request: Request): Promise<Response> {
    const join: ConnectRequest = JSON.parse(decodeURIComponent(request.headers.get(JOIN_HEADER) ?? ''));
    const accept = await this.#room.admit(join);
    const { 0: client, 1: server } = new WebSocketPair();
    this.ctx.acceptWebSocket(server);
    accept(server);
    return new Response(null, { status: 101, webSocket: client });
  }

  override webSocketMessage(socket: WebSocket, message: ArrayBuffer | string): Promise<void> {
    return this.#room.message(socket, typeof message === 'string' ? message : new Uint8Array(message));
  }

  override webSocketClose(socket: WebSocket): void {
    this.#room.leave(socket);
    unlessClosed(() => socket.close(1000));
  }

  override webSocketError(socket: WebSocket): void {
    this.webSocketClose(socket);
  }
}

function createHost(state: DurableObjectState): RoomHost<WebSocket> {
  return {
    now: () => Date.now(),
    pinnedKey: () => state.storage.kv.get<string>('key'),
    pin: (key) => void (key === undefined ? state.storage.kv.delete('key') : state.storage.kv.put('key', key)),
    getState: (socket) => socket.deserializeAttachment() ?? undefined,
    setState: (socket, socketState) => socket.serializeAttachment(socketState ?? null),
    send: (socket, message) => unlessClosed(() => socket.send(message)),
    close: (socket) => unlessClosed(() => socket.close(1000)),
    backlog: () => 0,
    lastPing: (socket) => state.getWebSocketAutoResponseTimestamp(socket)?.getTime() ?? 0,
  };
}

function unlessClosed(action: () => void): void {
  try {
    action();
  } catch {
    // workerd throws if the socket has closed. The room learns about that from the close event.
  }
}
