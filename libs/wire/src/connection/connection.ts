// Multiplexes many streams over one pipe. The surface opens streams, and the engine answers them.
import type { Clock } from '../clock.ts';
import { refusals } from '../refusals/engine.ts';
import { messageOf, type Refusal } from '../refusals/refusal.ts';
import { CongestionWindow } from './congestion-window.ts';
import { decodeFrame, encodeFrame, type Frame, type FrameKind } from './frame.ts';
import { decodeEnding, encodeEnding, type Message } from './message.ts';
import { Stream } from './stream.ts';
import { MAX_STREAMS, StreamLimit } from './stream-limit.ts';
import type { OpenPipe, Pipe } from './transport.ts';

/** The stream id for frames about the whole connection: pings, heartbeats and the closing frame. */
const CONNECTION_STREAM = 0;

/** A peer that should be sending and has been silent for this long may be gone. */
export const SILENCE_MS = 3_000;

interface ConnectionListener {
  /** The peer opened a stream. */
  stream?(stream: Stream): void;
  /** A frame of any kind has arrived. */
  heard?(): void;
  /** The memory in the streams' buffers has changed by this many bytes. The listener may close the connection. */
  buffered?(change: number): void;
  parked?(why: Refusal): void;
  ended(why: Refusal): void;
}

export class Connection {
  /** The round-trip time of the latest ping, in milliseconds. */
  roundTrip: number | undefined;
  readonly #clock: Clock;
  readonly #listener: ConnectionListener;
  readonly #pipe: Pipe;
  readonly #congestion = new CongestionWindow();
  readonly #streams = new Map<number, Stream>();
  /** Streams that this side opened and that wait for the stream limit. They have no id yet. */
  readonly #waiting = new Set<Stream>();
  readonly #limit = new StreamLimit();
  readonly #pings: number[] = [];
  #highestStream = CONNECTION_STREAM;
  #hasSent = false;
  #ended: Refusal | undefined;

  constructor(open: OpenPipe, clock: Clock, listener: ConnectionListener) {
    this.#clock = clock;
    this.#listener = listener;
    this.#pipe = open({
      frame: (frame) => this.#receive(frame),
      parked: (why) => listener.parked?.(why),
      ended: (why) => this.#end(why),
    });
  }

  /** Opens a stream with `request` as its first message. At the stream limit, it waits for another stream to end. */
  open<Out extends Message>(request: Out): Stream<Out> {
    let id: number | undefined;
    const entry = {
      start: (): void => {
        // Ids are assigned in starting order, because the peer treats an unknown lower id as a stream that has ended.
        id = this.#highestStream + 1;
        this.#waiting.delete(stream);
        this.#startStream(id, stream);
      },
    };
    const stream = this.#createStream(
      () => id,
      () => {
        this.#waiting.delete(stream);
        if (!this.#ended) this.#limit.remove(entry);
      },
    );
    stream.send(request);
    if (this.#ended) stream.closeLocally(this.#ended);
    else {
      this.#waiting.add(stream);
      this.#limit.add(request.type, entry);
    }
    return stream;
  }

  get awaitsPong(): boolean {
    return this.#pings.length > 0;
  }

  ping(): void {
    this.#pings.push(this.#clock.now());
    this.#write(CONNECTION_STREAM, 'ping');
  }

  /** Sends a heartbeat, unless another frame has been sent since the last call. */
  sendHeartbeat(): void {
    if (!this.#hasSent) this.#write(CONNECTION_STREAM, 'beat');
    this.#hasSent = false;
  }

  /** Sends the closing frame, with the reason if there is one, and closes the pipe. */
  close(why?: Refusal): void {
    if (this.#ended) return;
    this.#write(CONNECTION_STREAM, 'end', encodeEnding(why));
    this.#pipe.close();
    this.#end(why ?? refusals.closed());
  }

  #receive(bytes: Uint8Array): void {
    if (this.#ended) return;
    try {
      this.#dispatch(decodeFrame(bytes));
    } catch (error) {
      this.close(refusals.garbled(messageOf(error)));
    }
    if (!this.#ended) this.#listener.heard?.();
  }

  #dispatch(frame: Frame): void {
    if (frame.kind === 'beat' || frame.kind === 'reserved') return;
    if (frame.kind === 'ping') this.#write(CONNECTION_STREAM, 'pong');
    else if (frame.kind === 'pong') this.#receivePong();
    else if (frame.stream !== CONNECTION_STREAM) this.#deliver(frame);
    else if (frame.kind === 'end') {
      const why = decodeEnding(frame.payload) ?? refusals.closed();
      this.#pipe.close();
      this.#end(why);
    } else throw new Error('data outside any stream');
  }

  #receivePong(): void {
    const sent = this.#pings.shift();
    if (sent !== undefined) this.roundTrip = Math.max(0, this.#clock.now() - sent);
  }

  #deliver(frame: Frame): void {
    if (frame.stream > this.#highestStream) {
      if (!this.#listener.stream) throw new Error('a stream that was never opened');
      if (this.#streams.size >= MAX_STREAMS) throw new Error(`over ${MAX_STREAMS} streams at once`);
      const stream = this.#createStream(() => frame.stream);
      this.#startStream(frame.stream, stream);
      this.#listener.stream(stream);
    }
    this.#streams.get(frame.stream)?.receive(frame);
    if (frame.kind === 'credit') for (const stream of this.#streams.values()) stream.flush();
  }

  /** `getId` returns undefined until the stream has started. Until then, nothing about the stream is sent. */
  #createStream(getId: () => number | undefined, ended?: () => void): Stream {
    return new Stream({
      clock: this.#clock,
      congestion: this.#congestion,
      buffered: (change) => this.#listener.buffered?.(change),
      bulkInFlight: () => [...this.#streams.values()].reduce((sum, each) => sum + each.bulkInFlight, 0),
      write: (kind, ...payload) => {
        const id = getId();
        if (id !== undefined) this.#write(id, kind, ...payload);
      },
      ended: () => {
        const id = getId();
        if (id !== undefined) this.#streams.delete(id);
        ended?.();
      },
    });
  }

  #startStream(id: number, stream: Stream): void {
    this.#highestStream = id;
    this.#streams.set(id, stream);
    stream.start();
  }

  #write(stream: number, kind: FrameKind, ...payload: Uint8Array[]): void {
    if (this.#ended) return;
    this.#hasSent = true;
    this.#pipe.send(encodeFrame(stream, kind, payload));
  }

  #end(why: Refusal): void {
    if (this.#ended) return;
    this.#ended = why;
    for (const stream of [...this.#streams.values(), ...this.#waiting]) stream.closeLocally(why);
    this.#listener.ended(why);
  }
}
