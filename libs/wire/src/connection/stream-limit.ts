// Queues a surface's new streams while the connection is at its limit, and starts them in order as others end.
import type { Request } from '../protocol/messages.ts';

export const MAX_STREAMS = 64;
/** Each kind of stream has this many slots that other kinds cannot take, so no kind can starve another. */
const RESERVED = 8;

const KINDS = ['subscription', 'transfer', 'query'] as const;
type Kind = (typeof KINDS)[number];

/** A subscription lasts as long as its window, and a transfer as long as its reader takes. The rest are queries. */
const LONG_LIVED: ReadonlyMap<string, Kind> = new Map<Request['type'], Kind>([
  ['hello', 'subscription'],
  ['open', 'subscription'],
  ['watch', 'subscription'],
  ['unread', 'subscription'],
  ['collect', 'subscription'],
  ['serve', 'subscription'],
  ['forward', 'subscription'],
  ['upload', 'transfer'],
  ['download', 'transfer'],
  ['export', 'transfer'],
]);

interface Startable {
  start(): void;
}

interface Queue {
  readonly waiting: Set<Startable>;
  readonly started: Set<Startable>;
}

const emptyQueue = (): Queue => ({ waiting: new Set(), started: new Set() });

export class StreamLimit {
  readonly #queues: Record<Kind, Queue> = { subscription: emptyQueue(), transfer: emptyQueue(), query: emptyQueue() };

  /** Starts the stream now if there is room, and queues it otherwise. `type` is the type of its request. */
  add(type: string, stream: Startable): void {
    this.#queues[LONG_LIVED.get(type) ?? 'query'].waiting.add(stream);
    this.#startWaiting();
  }

  /** Call this when a stream has ended, whether or not it had started. */
  remove(stream: Startable): void {
    for (const { waiting, started } of Object.values(this.#queues)) {
      waiting.delete(stream);
      started.delete(stream);
    }
    this.#startWaiting();
  }

  #startWaiting(): void {
    for (const kind of KINDS) {
      const { waiting, started } = this.#queues[kind];
      for (const stream of waiting) {
        if (started.size >= RESERVED && this.#claimed() >= MAX_STREAMS) break;
        waiting.delete(stream);
        started.add(stream);
        stream.start();
      }
    }
  }

  #claimed(): number {
    return KINDS.reduce((sum, kind) => sum + Math.max(RESERVED, this.#queues[kind].started.size), 0);
  }
}
