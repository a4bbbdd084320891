// One forwarded port: a listener on this device's loopback, whose connections lead to a port of the engine's machine.
import type { Socket } from 'node:net';
import type { EngineConnection } from '@belay/client';
import {
  type LoopbackListener,
  listenOnLoopback,
  MAX_CONNECTIONS,
  Multiplexer,
  resetSocket,
} from '@belay/network/forward';
import {
  type Cancel,
  type Clock,
  type Connection,
  messageOf,
  type PortMessage,
  portRefusals,
  Refusal,
  type Request,
  refusals,
  type Stream,
} from '@belay/wire';

/** How long a connection that is made during a drop waits for the engine, before it is reset. */
const WAIT_MS = 10_000;

export interface ForwardOptions {
  readonly engine: EngineConnection;
  readonly clock: Clock;
  /** What the user calls the engine's machine. */
  readonly machine: string;
  /** The port there, and the workspace whose policy applies. */
  readonly port: number;
  readonly host?: '::1';
  readonly dir: string;
  /** Nothing listens on the port there, or the connection that someone made to it was turned down. */
  refused?(): void;
  /** The engine will not forward the port. The listener is closed by then. */
  failed(why: Refusal): void;
}

interface Tunnel {
  readonly connection: Connection;
  readonly stream: Stream<Request | PortMessage>;
  readonly multiplexer: Multiplexer;
}

export class PortForward {
  readonly #options: ForwardOptions;
  readonly #waiting = new Map<Socket, Cancel>();
  readonly #accepted = Promise.withResolvers<void>();
  #listener: LoopbackListener | undefined;
  #tunnel: Tunnel | undefined;
  #unsubscribe: Cancel | undefined;
  #isClosed = false;

  constructor(options: ForwardOptions) {
    this.#options = options;
    this.#accepted.promise.catch(() => {});
  }

  /** Resolves with the local port. The listener lasts until `close`, whatever happens to the connection. */
  async listen(choice: Parameters<typeof listenOnLoopback>[0]): Promise<number> {
    this.#listener = await listenOnLoopback(choice, (socket) => this.#accept(socket));
    this.#unsubscribe = this.#options.engine.subscribe(() => this.#sendWaiting());
    if (this.#isClosed) this.close();
    return this.#listener.port;
  }

  /** Asks the engine now, and not at the first connection. Rejects if it refuses, or cannot be reached. */
  confirm(): Promise<void> {
    if (!this.#openTunnel()) return Promise.reject(portRefusals.offline(this.#options.machine));
    return this.#accepted.promise;
  }

  close(): void {
    this.#isClosed = true;
    this.#unsubscribe?.();
    this.#listener?.close();
    this.#tunnel?.stream.end(refusals.closed());
    for (const socket of this.#waiting.keys()) this.#turnAway(socket);
  }

  #accept(socket: Socket): void {
    const { engine, clock } = this.#options;
    engine.noteActivity();
    socket.on('error', () => {});
    if (this.#waiting.size >= MAX_CONNECTIONS) {
      resetSocket(socket);
      return;
    }
    const stopWaiting = clock.after(WAIT_MS, () => this.#turnAway(socket));
    this.#waiting.set(socket, stopWaiting);
    this.#sendWaiting();
  }

  #sendWaiting(): void {
    const tunnel = this.#waiting.size > 0 && this.#openTunnel();
    if (!tunnel) return;
    for (const [socket, stopWaiting] of this.#waiting) {
      stopWaiting();
      if (!socket.destroyed) tunnel.multiplexer.open(socket);
    }
    this.#waiting.clear();
  }

  #turnAway(socket: Socket): void {
    this.#waiting.get(socket)?.();
    this.#waiting.delete(socket);
    resetSocket(socket);
  }

  /** After a drop this waits for the next use, so that an idle forward sends nothing and adds no receipt. */
  #openTunnel(): Tunnel | undefined {
    const { engine, port, host, dir, refused } = this.#options;
    const connection = engine.state.state === 'connected' ? engine.greeting?.connection : undefined;
    if (!connection || this.#isClosed) return undefined;
    if (this.#tunnel?.connection === connection && this.#tunnel.stream.open) return this.#tunnel;
    const stream = connection.open<Request | PortMessage>({ type: 'forward', port, host, dir });
    const multiplexer = new Multiplexer(stream, {
      refused,
      accepted: this.#accepted.resolve,
      // Traffic on a connection that has long been silent tests it, as a key press does.
      sent: () => engine.noteActivity(),
    });
    multiplexer.run().catch((error: unknown) => this.#tunnelFailed(stream, error));
    this.#tunnel = { connection, stream, multiplexer };
    return this.#tunnel;
  }

  #tunnelFailed(stream: Tunnel['stream'], error: unknown): void {
    const { machine, failed } = this.#options;
    const refusal = error instanceof Refusal ? error : refusals.garbled(messageOf(error));
    const why = refusal.code === 'unsupported' ? portRefusals.oldEngine(machine) : refusal;
    stream.end(why);
    this.#accepted.reject(why);
    if (!why.final || this.#isClosed) return;
    this.close();
    failed(why);
  }
}
