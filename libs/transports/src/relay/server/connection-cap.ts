// Caps a set of connections that are in no room. A new one evicts the oldest, so a flood uses bounded memory.
import type { Duplex } from 'node:stream';

export class ConnectionCap {
  readonly #limit: number;
  readonly #connections = new Set<Duplex>();

  constructor(limit: number) {
    this.#limit = limit;
  }

  add(stream: Duplex): void {
    if (stream.destroyed || this.#connections.has(stream)) return;
    this.#connections.add(stream);
    stream.once('close', () => this.remove(stream));
    const [oldest] = this.#connections;
    if (!oldest || this.#connections.size <= this.#limit) return;
    this.remove(oldest);
    oldest.destroy();
  }

  remove(stream: Duplex): void {
    this.#connections.delete(stream);
  }
}
