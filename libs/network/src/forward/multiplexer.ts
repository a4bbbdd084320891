// Carries many TCP connections over one bulk stream, so that they use up none of the streams that conversations need.
import type { Socket } from 'node:net';
import { type PortMessage, portMessages, refusals, type Stream } from '@belay/wire';
import { Channel, type ChannelOwner } from './channel.ts';
import { resetSocket } from './loopback.ts';
import { decodeSegments, encodeSegments, type Segment, sizeOf } from './segments.ts';

/** For one port. A connection past this is reset. */
export const MAX_CONNECTIONS = 1_000;
const WINDOW_GROWTH_BYTES = 32 * 1024 * 1024;
const OPENING_CREDIT_BYTES = 1024 * 1024;
/** A message takes no more segments once it is this large, so that it fits in one frame. */
const MESSAGE_BYTES = 44 * 1024;

interface MultiplexerOptions {
  /** Makes the connection that the other end has opened. Only the engine's end has this. */
  dial?(): Promise<Socket>;
  accepted?(): void;
  /** Nothing listens at the other end. */
  refused?(): void;
  /** A message is on its way. */
  sent?(): void;
  /** The memory of the data that waits for the sockets has changed by this many bytes. */
  buffered?(change: number): void;
}

export class Multiplexer {
  readonly #stream: Pick<Stream<PortMessage>, 'send' | 'read' | 'congested' | 'drained'>;
  readonly #options: MultiplexerOptions;
  readonly #channels = new Map<number, Channel>();
  /** The channels that may have something to send, in the order of their turns. */
  readonly #ready = new Set<Channel>();
  /** Segments that no channel sends. */
  readonly #unsent: Segment[] = [];
  readonly #owner: ChannelOwner = {
    growth: { left: WINDOW_GROWTH_BYTES },
    ready: (channel) => {
      this.#ready.add(channel);
      this.#scheduleFlush();
    },
    buffered: (change) => this.#options.buffered?.(change),
    closed: ({ id }) => this.#channels.delete(id),
  };
  #lastId = 0;
  #isFlushScheduled = false;

  constructor(stream: Stream<PortMessage>, options: MultiplexerOptions) {
    stream.markBulk();
    stream.markTwoWay();
    this.#stream = stream;
    this.#options = options;
  }

  /** Opens a connection at the other end. The socket's bytes follow at once, without waiting for an answer. */
  open(socket: Socket): void {
    if (this.#channels.size >= MAX_CONNECTIONS) {
      resetSocket(socket);
      return;
    }
    const channel = this.#addChannel(this.#lastId + 1);
    this.#queue({ kind: 'open', connection: channel.id });
    // A large first reply would otherwise stop for a round trip. Half of the growth is kept for proven readers.
    if (this.#owner.growth.left > WINDOW_GROWTH_BYTES / 2) this.#queue(channel.widen(OPENING_CREDIT_BYTES));
    channel.attach(socket);
  }

  /** Settles when the stream has ended, and resets the connections that are left. */
  async run(): Promise<void> {
    try {
      for await (const message of this.#stream.read(portMessages)) {
        if (message.type === 'forwarding') this.#options.accepted?.();
        else for (const segment of decodeSegments(message.data)) this.#receive(segment);
      }
    } finally {
      for (const channel of this.#channels.values()) channel.reset();
    }
  }

  #receive(segment: Segment): void {
    if (segment.kind === 'refused') this.#options.refused?.();
    if (segment.kind === 'open') this.#dial(segment.connection);
    // A connection that is unknown has been reset meanwhile.
    else this.#channels.get(segment.connection)?.receive(segment);
  }

  #dial(id: number): void {
    const { dial } = this.#options;
    if (!dial || id <= this.#lastId) throw refusals.garbled('a connection out of place');
    if (this.#unsent.length >= MAX_CONNECTIONS) throw refusals.garbled('too many connections');
    if (this.#channels.size >= MAX_CONNECTIONS) {
      this.#queue({ kind: 'reset', connection: id });
      return;
    }
    const channel = this.#addChannel(id);
    dial().then(
      (socket) => channel.attach(socket),
      () => channel.refuse(),
    );
  }

  #addChannel(id: number): Channel {
    const channel = new Channel(id, this.#owner);
    this.#lastId = id;
    this.#channels.set(id, channel);
    return channel;
  }

  #queue(segment: Segment): void {
    this.#unsent.push(segment);
    this.#scheduleFlush();
  }

  /** What all the sockets give in one turn of the event loop shares a message, because a relay bills for each. */
  #scheduleFlush(): void {
    if (this.#isFlushScheduled) return;
    this.#isFlushScheduled = true;
    setImmediate(() => void this.#flush());
  }

  async #flush(): Promise<void> {
    for (let segments = this.#takeSegments(); segments.length > 0; segments = this.#takeSegments()) {
      this.#stream.send({ type: 'segments', data: encodeSegments(segments) });
      this.#options.sent?.();
      if (this.#stream.congested) await this.#stream.drained();
    }
    this.#isFlushScheduled = false;
  }

  #takeSegments(): Segment[] {
    const segments = this.#unsent.splice(0);
    let bytes = 0;
    // A channel that is added again goes to the end of the set, where this loop comes to it again.
    for (const channel of this.#ready) {
      if (bytes >= MESSAGE_BYTES) break;
      this.#ready.delete(channel);
      const segment = channel.take();
      if (!segment) continue;
      segments.push(segment);
      bytes += sizeOf(segment);
      this.#ready.add(channel);
    }
    return segments;
  }
}
