import { connect, createServer, type Socket } from 'node:net';
import { listenOnLoopback } from './loopback.ts';

/** `up` is towards the target. */
export type Direction = 'up' | 'down';

export interface FaultProxy {
  /** The target's URL, with the proxy's host and port. */
  readonly url: string;
  /** Bytes delivered so far, over all connections. */
  readonly bytes: Readonly<Record<Direction, number>>;
  /** The number of connection attempts so far, including refused and stalled ones. */
  readonly connections: number;
  /** Adds half of this delay in each direction. A new connection also waits one round trip for TCP's handshake. */
  delay(roundTripMs: number): void;
  /** Limits the bandwidth in each direction. All connections share the limit. */
  limit(bitsPerSecond: number): void;
  /** Resets every connection, at both ends. */
  reset(): void;
  /**
   * Forwards nothing until `heal`, not even a close, on existing and new connections. With `forget`, those connections
   * stay silent even after `heal`, as when a NAT has dropped its mapping.
   */
  stall(options?: { readonly forget?: boolean }): void;
  /** Resets each new connection, and leaves existing ones alone. */
  refuse(): void;
  /** Removes all faults, including the delay and the bandwidth limit. */
  heal(): void;
  close(): Promise<void>;
}

interface Faults {
  oneWayMs: number;
  bytesPerMs: number;
  stall: 'none' | 'hold' | 'forget';
  refusing: boolean;
}

/** The state that all connections share. */
interface Network {
  faults: Faults;
  readonly bytes: Record<Direction, number>;
  /** The time at which each direction will have sent its queued packets. */
  readonly busyUntil: Record<Direction, number>;
}

type Payload = Buffer | 'end' | 'reset';

const HEALTHY: Readonly<Faults> = { oneWayMs: 0, bytesPerMs: Number.POSITIVE_INFINITY, stall: 'none', refusing: false };
/** The limit on bytes in flight, like TCP's window. It allows 80 MB/s at a 100 ms round trip. */
const WINDOW_BYTES = 4 * 1024 * 1024;
/** A low-bandwidth link buffers little of the sender's data, and delivers it one packet at a time. */
const NARROW_WINDOW_BYTES = 16 * 1024;
const PACKET_BYTES = 1400;
/** Timers are no more precise than this, so a high-bandwidth link sends several packets at once. */
const TICK_MS = 4;

export async function startFaultProxy(targetUrl: string): Promise<FaultProxy> {
  const url = new URL(targetUrl);
  const target = { host: url.hostname, port: Number(url.port) };
  const network: Network = { faults: { ...HEALTHY }, bytes: { up: 0, down: 0 }, busyUntil: { up: 0, down: 0 } };
  const sockets = new Set<Socket>();
  const lanes = new Set<Lane>();
  let connections = 0;

  function addLane(from: Socket, to: Socket, direction: Direction, opensAt: number): void {
    const lane = new Lane(from, to, { network, direction, opensAt });
    if (network.faults.stall === 'forget') lane.forget();
    lanes.add(lane);
    sockets.add(to);
    to.on('close', () => {
      lanes.delete(lane);
      sockets.delete(to);
    });
  }

  const server = createServer({ allowHalfOpen: true, noDelay: true }, (client) => {
    connections++;
    if (network.faults.refusing) return void client.on('error', () => {}).resetAndDestroy();
    const upstream = connect({ ...target, allowHalfOpen: true, noDelay: true });
    const opensAt = performance.now() + 2 * network.faults.oneWayMs;
    addLane(client, upstream, 'up', opensAt);
    addLane(upstream, client, 'down', opensAt - network.faults.oneWayMs);
  });
  url.host = `127.0.0.1:${await listenOnLoopback(server)}`;

  function change(faults: Partial<Faults>): void {
    network.faults = { ...network.faults, ...faults };
    for (const lane of lanes) lane.pump();
  }

  function reset(): void {
    for (const socket of sockets) resetSocket(socket);
  }

  return {
    url: url.href.replace(/\/$/, ''),
    get bytes(): Record<Direction, number> {
      return { ...network.bytes };
    },
    get connections(): number {
      return connections;
    },
    delay: (roundTripMs) => change({ oneWayMs: roundTripMs / 2 }),
    limit: (bitsPerSecond) => change({ bytesPerMs: bitsPerSecond / 8000 }),
    reset,
    stall({ forget = false } = {}): void {
      if (forget) for (const lane of lanes) lane.forget();
      change({ stall: forget ? 'forget' : 'hold' });
    },
    refuse: () => change({ refusing: true }),
    heal: () => change(HEALTHY),
    async close(): Promise<void> {
      const closed = new Promise((resolve) => server.close(resolve));
      reset();
      await closed;
    },
  };
}

/** Resets the socket if possible. The kernel sends no reset while it is connecting or after it has been shut down. */
function resetSocket(socket: Socket): void {
  if (socket.connecting || socket.writableEnded || socket.destroyed) socket.destroy();
  else socket.resetAndDestroy();
}

interface LaneOptions {
  readonly network: Network;
  readonly direction: Direction;
  /** The time at which TCP's handshake would allow the first byte to be sent. */
  readonly opensAt: number;
}

/** One direction of one connection. */
class Lane {
  readonly #from: Socket;
  readonly #to: Socket;
  readonly #options: LaneOptions;
  readonly #queue: { payload: Payload; readonly sentAt: number }[] = [];
  #queuedBytes = 0;
  #forgotten = false;
  /** The time at which the first queued packet will have crossed a bandwidth-limited link. */
  #passesAt: number | undefined;
  #timer: NodeJS.Timeout | undefined;

  constructor(from: Socket, to: Socket, options: LaneOptions) {
    this.#from = from;
    this.#to = to;
    this.#options = options;
    from.on('data', (chunk: Buffer) => this.#enqueue(chunk));
    from.on('end', () => this.#enqueue('end'));
    from.on('error', () => this.#enqueue('reset'));
    to.on('drain', () => this.pump());
    to.on('close', () => clearTimeout(this.#timer));
  }

  forget(): void {
    this.#forgotten = true;
  }

  /** Delivers the packets that are due, and reads from the sender only while the queue has room. */
  pump(): void {
    clearTimeout(this.#timer);
    const { faults } = this.#options.network;
    const open = !this.#forgotten && faults.stall === 'none' && !this.#to.destroyed;
    for (let [head] = this.#queue; head && open && !this.#to.writableNeedDrain; [head] = this.#queue) {
      const packet = typeof head.payload === 'string' ? head.payload : head.payload.subarray(0, packetBytes(faults));
      const wait = this.#waitFor(packet, head.sentAt + faults.oneWayMs);
      if (wait > 0) {
        this.#timer = setTimeout(() => this.pump(), wait);
        break;
      }
      this.#deliver(packet);
      if (typeof head.payload !== 'string' && head.payload.length > packet.length) {
        head.payload = head.payload.subarray(packet.length);
      } else this.#queue.shift();
    }
    const inFlight = Math.min(WINDOW_BYTES, NARROW_WINDOW_BYTES + faults.bytesPerMs * (faults.oneWayMs + TICK_MS));
    if (this.#queuedBytes < inFlight) this.#from.resume();
    else this.#from.pause();
  }

  #enqueue(payload: Payload): void {
    this.#queue.push({ payload, sentAt: Math.max(performance.now(), this.#options.opensAt) });
    if (typeof payload !== 'string') this.#queuedBytes += payload.length;
    this.pump();
  }

  #waitFor(packet: Payload, arrivesAt: number): number {
    const { network, direction } = this.#options;
    const { bytesPerMs } = network.faults;
    const now = performance.now();
    if (arrivesAt > now || typeof packet === 'string' || !Number.isFinite(bytesPerMs)) return arrivesAt - now;
    if (this.#passesAt === undefined) {
      // Allow for a timer that fired late, which would otherwise lower the link's rate.
      this.#passesAt = Math.max(network.busyUntil[direction], now - TICK_MS) + packet.length / bytesPerMs;
      network.busyUntil[direction] = this.#passesAt;
    }
    return this.#passesAt - now;
  }

  #deliver(packet: Payload): void {
    this.#passesAt = undefined;
    if (packet === 'reset') resetSocket(this.#to);
    else if (packet === 'end') this.#to.end();
    else {
      this.#queuedBytes -= packet.length;
      this.#options.network.bytes[this.#options.direction] += packet.length;
      this.#to.write(packet);
    }
  }
}

function packetBytes({ bytesPerMs }: Faults): number {
  return Math.max(PACKET_BYTES, Math.floor(bytesPerMs * TICK_MS));
}
