// A connection to a model's host, which is kept for a moment after a call so that the next step needs no handshake.
import { request as httpRequest, type IncomingMessage } from 'node:http';
import { request as httpsRequest, type RequestOptions } from 'node:https';
import type { Environment } from '@belay/home';
import { causeOf } from '@belay/home';
import { type Route, routeTo } from '@belay/network';

/** Under the 5 s after which many servers close one. */
const IDLE_MS = 4_000;
/** A server that closed it as the request left shows that within a round trip. Later on, the model may have begun. */
const CROSSING_MS = 1_000;
export const RESETS: readonly string[] = ['ECONNRESET', 'EPIPE'];

/** For one call at a time. */
export class Connection {
  /** Two with the same key go to the same host by the same route. */
  readonly key: string;
  readonly #settings: Environment;
  readonly #closed = new AbortController();
  #route: Route | undefined;

  constructor(address: string, settings: Environment) {
    this.key = JSON.stringify([address, settings]);
    this.#settings = settings;
  }

  get proxied(): boolean {
    return this.#route?.proxied ?? false;
  }

  async send(url: URL, options: RequestOptions, body: unknown): Promise<IncomingMessage> {
    const { signal } = this.#closed;
    this.#route ??= await routeTo(url, this.#settings, { signal, keepAlive: true });
    signal.throwIfAborted();
    const request = (url.protocol === 'https:' ? httpsRequest : httpRequest)(url, { ...this.#route, ...options });
    const sent = performance.now();
    try {
      return await new Promise((resolve, reject) => request.on('response', resolve).on('error', reject).end(body));
    } catch (error) {
      const crossed = request.reusedSocket && performance.now() - sent < CROSSING_MS;
      if (!crossed || signal.aborted || !RESETS.includes(causeOf(error))) throw error;
      return this.send(url, options, body);
    }
  }

  /** Also ends a request that is under way. */
  close(): void {
    this.#closed.abort();
    this.#route?.agent.destroy();
  }
}

/** Those that are between calls. None of them keeps the process alive. */
export class Connections {
  readonly #idle = new Map<Connection, NodeJS.Timeout>();

  take(address: string, settings: Environment): Connection {
    const fresh = new Connection(address, settings);
    const connection = [...this.#idle.keys()].findLast(({ key }) => key === fresh.key) ?? fresh;
    clearTimeout(this.#idle.get(connection));
    this.#idle.delete(connection);
    return connection;
  }

  keep(connection: Connection): void {
    const expire = (): void => {
      this.#idle.delete(connection);
      connection.close();
    };
    this.#idle.set(connection, setTimeout(expire, IDLE_MS).unref());
  }
}
