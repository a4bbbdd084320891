// One end of a forwarded TCP connection. It has its own flow control, so a slow reader holds up no other connection.
import type { Socket } from 'node:net';
import { refusals } from '@belay/wire';
import { resetSocket } from './loopback.ts';
import type { Segment } from './segments.ts';

/** What each end may send before it gets credit. The window grows for as long as the reader keeps up. */
const INITIAL_WINDOW_BYTES = 128 * 1024;
const MAX_WINDOW_BYTES = 4 * 1024 * 1024;
const CREDIT_BYTES = INITIAL_WINDOW_BYTES / 4;
/** What one connection sends before the next has its turn. */
const TURN_BYTES = 16 * 1024;
/** The memory that a pending write takes besides its data. */
const WRITE_BYTES = 256;

export interface ChannelOwner {
  /** The bytes by which all the windows together may still grow. */
  readonly growth: { left: number };
  /** `take` may now have a segment. */
  ready(channel: Channel): void;
  buffered(change: number): void;
  closed(channel: Channel): void;
}

export class Channel {
  readonly id: number;
  readonly #owner: ChannelOwner;
  #socket: Socket | undefined;
  /** What arrived while the socket was still connecting. */
  #early: Segment[] = [];
  readonly #unsent: Buffer[] = [];
  #sendCredit = INITIAL_WINDOW_BYTES;
  #receiveCredit = INITIAL_WINDOW_BYTES;
  #window = INITIAL_WINDOW_BYTES;
  /** Bytes that the socket has taken, and that the other end has not had credit for. */
  #written = 0;
  /** The segment that is to follow the unsent data. */
  #last: 'end' | 'reset' | 'refused' | undefined;
  #hasSentEnd = false;
  #isSocketClosed = false;
  #isClosed = false;

  constructor(id: number, owner: ChannelOwner) {
    this.id = id;
    this.#owner = owner;
  }

  /** The socket must allow half-open connections. */
  attach(socket: Socket): void {
    socket.on('error', () => {});
    if (this.#isClosed) {
      resetSocket(socket);
      return;
    }
    this.#socket = socket;
    socket.on('data', (chunk: Buffer) => {
      this.#unsent.push(chunk);
      socket.pause();
      this.#owner.ready(this);
    });
    socket.on('end', () => this.#finishWith('end'));
    socket.on('close', (hadError) => {
      this.#isSocketClosed = true;
      if (hadError || !socket.readableEnded) this.#finishWith('reset');
      else if (this.#hasSentEnd) this.#close();
    });
    if (socket.readableEnded) this.#finishWith('end');
    socket.resume();
    for (const segment of this.#early.splice(0)) this.#write(socket, segment);
  }

  /** Call this in place of `attach` if there is to be no socket. */
  refuse(): void {
    this.#finishWith('refused');
  }

  /** Throws if the other end has sent more than it had credit for. */
  receive(segment: Segment): void {
    const { kind, data, credit = 0 } = segment;
    this.#receiveCredit -= data?.length ?? 0;
    if (this.#receiveCredit < 0) throw refusals.garbled('more data than a connection had credit for');
    if (kind === 'reset' || kind === 'refused') this.reset();
    else if (kind === 'credit') {
      this.#sendCredit += credit;
      this.#owner.ready(this);
    } else if (this.#socket) this.#write(this.#socket, segment);
    else this.#early.push({ ...segment, data: data && Buffer.from(data) });
  }

  /** Returns the next segment to send, if there is one. */
  take(): Segment | undefined {
    const connection = this.id;
    if (this.#isClosed) return undefined;
    if (this.#written >= CREDIT_BYTES) return this.#takeCredit();
    const data = this.#takeData();
    if (data) return { kind: 'data', connection, data };
    const kind = this.#last;
    // A reset does not wait for a slow reader.
    if (!kind || (kind === 'end' && this.#unsent.length > 0)) return undefined;
    this.#last = undefined;
    this.#hasSentEnd = true;
    if (kind !== 'end' || this.#isSocketClosed) this.#close();
    return { kind, connection };
  }

  /** Grows the window by `extra`. Returns the credit for that, and for all that the socket has taken. */
  widen(extra: number): Segment {
    const credit = this.#written + extra;
    this.#owner.growth.left -= extra;
    this.#window += extra;
    this.#receiveCredit += credit;
    this.#written = 0;
    return { kind: 'credit', connection: this.id, credit };
  }

  /** Resets the socket without telling the other end. */
  reset(): void {
    if (this.#socket) resetSocket(this.#socket);
    this.#close();
  }

  #write(socket: Socket, { kind, data }: Segment): void {
    if (!socket.writable) return;
    if (kind === 'end') socket.end();
    if (!data) return;
    const held = data.length + WRITE_BYTES;
    this.#owner.buffered(held);
    // Data that has to wait is copied, or a few bytes would keep their whole message in memory.
    socket.write(socket.writableLength > 0 ? Buffer.from(data) : data, () => {
      this.#owner.buffered(-held);
      this.#written += data.length;
      if (this.#written >= CREDIT_BYTES) this.#owner.ready(this);
    });
  }

  #takeData(): Buffer | undefined {
    const [chunk] = this.#unsent;
    if (!chunk || this.#sendCredit === 0) return undefined;
    const data = chunk.subarray(0, Math.min(this.#sendCredit, TURN_BYTES));
    this.#sendCredit -= data.length;
    if (data.length < chunk.length) this.#unsent[0] = chunk.subarray(data.length);
    else this.#unsent.shift();
    if (this.#unsent.length === 0) this.#socket?.resume();
    return data;
  }

  #takeCredit(): Segment {
    const { growth } = this.#owner;
    const keepsUp = this.#socket?.writableLength === 0;
    return this.widen(keepsUp ? Math.min(this.#written, MAX_WINDOW_BYTES - this.#window, growth.left) : 0);
  }

  #finishWith(last: 'end' | 'reset' | 'refused'): void {
    this.#last = last;
    this.#owner.ready(this);
  }

  #close(): void {
    if (this.#isClosed) return;
    this.#isClosed = true;
    this.#early = [];
    this.#owner.growth.left += this.#window - INITIAL_WINDOW_BYTES;
    this.#owner.closed(this);
  }
}
