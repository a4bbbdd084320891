// Caps a set of connections that are in no room. A new one evicts the oldest, so a flood uses bounded memory.
import type { Duplex } from 'node:stream';

export class Lobby {
  readonly #size: number;
  readonly #waiting = new Set<Duplex>();

  constructor(size: number) {
    this.#size = size;
  }

  enter(stream: Duplex): void {
    if (stream.destroyed || this.#waiting.has(stream)) return;
    this.#waiting.add(stream);
    stream.once('close', () => this.leave(stream));
    const [oldest] = this.#waiting;
    if (!oldest || this.#waiting.size <= this.#size) return;
    this.leave(oldest);
    oldest.destroy();
  }

  leave(stream: Duplex): void {
    this.#waiting.delete(stream);
  }
}
