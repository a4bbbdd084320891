// Many streams over one pipe. The surface opens them, and the engine answers.
import type { Clock } from './clock.ts';
import { decodeFrame, encodeFrame, type Frame, type FrameKind } from './frame.ts';
import { decodeEnding, encodeEnding, type Message } from './message.ts';
import { Pace } from './pace.ts';
import type { OpenPipe, Pipe } from './pipe.ts';
import { messageOf, type Refusal } from './refusal.ts';
import { refusals } from './refusals.ts';
import { Stream } from './stream.ts';
import { MAX_STREAMS, StreamLimit } from './stream-limit.ts';

/** Pings, beats and the goodbye belong to no stream. */
const WHOLE = 0;

/** A far end that should be speaking and has not for this long is in doubt. */
export const SILENCE_MS = 3_000;

export interface ConnectionListener {
  /** The far end opened a stream. */
  stream?(stream: Stream): void;
  /** Any frame at all has come. */
  heard?(): void;
  parked?(why: Refusal): void;
  ended(why: Refusal): void;
}

export class Connection {
  /** Of the latest ping, in milliseconds. */
  roundTrip: number | undefined;
  readonly #clock: Clock;
  readonly #listener: ConnectionListener;
  readonly #pipe: Pipe;
  readonly #pace = new Pace();
  readonly #streams = new Map<number, Stream>();
  /** Opened here, and held back by the limit. They have no number yet. */
  readonly #waiting = new Set<Stream>();
  readonly #limit = new StreamLimit();
  readonly #pings: number[] = [];
  #highestStream = WHOLE;
  #spoke = false;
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

  /** Opens a stream, whose first message says what it is for. At the limit, what it sends waits for another to end. */
  open<Out extends Message>(request: Out): Stream<Out> {
    let id: number | undefined;
    const entry = {
      start: (): void => {
        // The far end takes a number below the highest for a stream that is over, so they are given in this order.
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
    if (this.#ended) stream.sever(this.#ended);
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
    this.#write(WHOLE, 'ping');
  }

  /** Breaks the silence, if nothing has been sent since the last call. */
  beat(): void {
    if (!this.#spoke) this.#write(WHOLE, 'beat');
    this.#spoke = false;
  }

  /** Says goodbye, with the reason if there is one. */
  close(why?: Refusal): void {
    if (this.#ended) return;
    this.#write(WHOLE, 'end', encodeEnding(why));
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
    if (frame.kind === 'ping') this.#write(WHOLE, 'pong');
    else if (frame.kind === 'pong') this.#ponged();
    else if (frame.stream !== WHOLE) this.#deliver(frame);
    else if (frame.kind === 'end') {
      const why = decodeEnding(frame.payload) ?? refusals.closed();
      this.#pipe.close();
      this.#end(why);
    } else throw new Error('data outside any stream');
  }

  #ponged(): void {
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
    if (frame.kind === 'credit') for (const stream of this.#streams.values()) stream.pump();
  }

  /** `number` is undefined until it has started, and until then the far end knows nothing of it. */
  #createStream(number: () => number | undefined, ended?: () => void): Stream {
    return new Stream({
      clock: this.#clock,
      pace: this.#pace,
      bulkInFlight: () => [...this.#streams.values()].reduce((sum, each) => sum + each.bulkInFlight, 0),
      write: (kind, ...payload) => {
        const id = number();
        if (id !== undefined) this.#write(id, kind, ...payload);
      },
      forget: () => {
        const id = number();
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
    this.#spoke = true;
    this.#pipe.send(encodeFrame(stream, kind, payload));
  }

  #end(why: Refusal): void {
    if (this.#ended) return;
    this.#ended = why;
    for (const stream of [...this.#streams.values(), ...this.#waiting]) stream.sever(why);
    this.#listener.ended(why);
  }
}
