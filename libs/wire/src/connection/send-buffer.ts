// The sending half of a stream: cuts messages into frames, and buffers them until there is credit.
import type { Clock } from '../clock.ts';
import { type BufferMeter, ITEM_BYTES } from './buffer-meter.ts';
import { type CongestionWindow, MIN_WINDOW_BYTES } from './congestion-window.ts';
import type { EncodedMessage } from './message.ts';

/** Enough for a whole live page in one round trip. It is also the most that a stalled window makes the relay buffer. */
export const INTERACTIVE_WINDOW_BYTES = 128 * 1024;

/** What is remembered of each frame in flight. */
const SEND_TIME_BYTES = 64;

/** An `interactive` stream sends at once. All `bulk` streams share the connection's congestion window. */
type Priority = 'interactive' | 'bulk';

export interface FrameWriter {
  readonly clock: Clock;
  readonly congestion: CongestionWindow;
  /** The bytes in flight on all bulk streams together. */
  bulkInFlight(): number;
  write(piece: EncodedMessage, last: boolean): void;
}

export class SendBuffer {
  priority: Priority = 'interactive';
  readonly #writer: FrameWriter;
  readonly #meter: BufferMeter;
  readonly #sendTimes: { readonly upTo: number; readonly at: number; readonly inFlight: number }[] = [];
  #unsent: EncodedMessage[] = [];
  #waiters: (() => void)[] = [];
  /** The size of all messages so far, and of those that have been sent whole. */
  #queued = 0;
  #finished = 0;
  #sent = 0;
  #credited = 0;
  #started = false;

  constructor(writer: FrameWriter, meter: BufferMeter) {
    this.#writer = writer;
    this.#meter = meter;
  }

  get inFlight(): number {
    return this.#sent - this.#credited;
  }

  get congested(): boolean {
    return this.#unsent.length > 0;
  }

  /** Nothing is sent until this is called. */
  start(): void {
    this.#started = true;
    this.flush();
  }

  send(message: EncodedMessage): void {
    this.#unsent.push(message);
    this.#queued += message[0].length + message[1].length;
    this.flush();
  }

  /** Calls back when the buffer is empty, which may be immediately. */
  whenDrained(then: () => void): void {
    if (this.congested) this.#waiters.push(then);
    else then();
  }

  credit(bytes: number): void {
    if (bytes > this.inFlight) throw new Error('credit for data that was never sent');
    const inFlight = this.#sharedInFlight();
    this.#credited += bytes;
    const arrived = this.#sendTimes.findLastIndex((sendTime) => sendTime.upTo <= this.#credited) + 1;
    const newest = this.#sendTimes.splice(0, arrived).at(-1);
    if (!newest) return;
    // The end of a burst counts too, though little is in flight by the time that it is credited.
    this.#writer.congestion.adjust(bytes, this.#writer.clock.now() - newest.at, Math.max(inFlight, newest.inFlight));
  }

  flush(): void {
    for (let message = this.#unsent[0]; message && this.#hasRoom(); message = this.#unsent[0]) {
      const [head, data] = message;
      const size = Math.min(head.length + data.length, this.#writer.congestion.frameBytes);
      const dataBytes = Math.max(0, size - head.length);
      const last = size === head.length + data.length;
      if (last) this.#unsent.shift();
      else this.#unsent[0] = [head.subarray(size), data.subarray(dataBytes)];
      this.#sent += size;
      if (last) this.#finished = this.#sent;
      this.#sendTimes.push({ upTo: this.#sent, at: this.#writer.clock.now(), inFlight: this.#sharedInFlight() });
      this.#writer.write([head.subarray(0, size), data.subarray(0, dataBytes)], last);
    }
    const overhead = this.#unsent.length * ITEM_BYTES + this.#sendTimes.length * SEND_TIME_BYTES;
    this.#meter.set(this.#queued - this.#finished + overhead);
    if (this.congested || this.#waiters.length === 0) return;
    const waiters = this.#waiters;
    this.#waiters = [];
    for (const then of waiters) then();
  }

  discard(): void {
    this.#unsent = [];
    this.#sendTimes.length = 0;
    this.#queued = this.#finished;
    this.flush();
  }

  #sharedInFlight(): number {
    return this.priority === 'bulk' ? this.#writer.bulkInFlight() : this.inFlight;
  }

  #hasRoom(): boolean {
    if (!this.#started) return false;
    if (this.priority === 'interactive') return this.inFlight < INTERACTIVE_WINDOW_BYTES;
    return this.inFlight < MIN_WINDOW_BYTES || this.#writer.bulkInFlight() < this.#writer.congestion.size;
  }
}
