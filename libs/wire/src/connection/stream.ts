// One stream of a connection. It carries messages in both directions until either side ends it.

import { PADDING_BYTES } from '../beat.ts';
import { refusals } from '../refusals/engine.ts';
import { messageOf, type Refusal } from '../refusals/refusal.ts';
import { BufferMeter } from './buffer-meter.ts';
import { decodeNumber, encodeNumber, type Frame, type FrameKind } from './frame.ts';
import { HeldCredit } from './held-credit.ts';
import {
  decodeEnding,
  decodeMessage,
  encodeEnding,
  encodeMessage,
  type Message,
  type MessageOf,
  type MessageSchemas,
} from './message.ts';
import { ReceiveBuffer } from './receive-buffer.ts';
import { type FrameWriter, INTERACTIVE_WINDOW_BYTES, SendBuffer } from './send-buffer.ts';

interface StreamOwner extends Omit<FrameWriter, 'write'> {
  write(kind: FrameKind, ...payload: Uint8Array[]): void;
  buffered(change: number): void;
  /** Called once, when the stream has ended. */
  ended(): void;
}

/** `Out` is what this side sends. Each read takes its own schemas, because the request decides what follows it. */
export class Stream<Out extends Message = Message> {
  readonly #owner: StreamOwner;
  readonly #in: ReceiveBuffer;
  readonly #out: SendBuffer;
  #heldCredit: HeldCredit | undefined;
  #state: 'open' | 'ending' | 'over' = 'open';

  constructor(owner: StreamOwner) {
    this.#owner = owner;
    this.#in = new ReceiveBuffer(
      (bytes) => (this.#heldCredit ? this.#heldCredit.add(bytes) : this.#sendCredit(bytes)),
      new BufferMeter(owner.buffered),
    );
    this.#out = new SendBuffer(
      { ...owner, write: (piece, last) => owner.write(last ? 'last' : 'more', ...piece) },
      new BufferMeter(owner.buffered),
    );
  }

  get open(): boolean {
    return this.#state === 'open';
  }

  /** True if the peer is behind, so that anything sent now is buffered in memory. */
  get congested(): boolean {
    return this.#out.congested;
  }

  get bulkInFlight(): number {
    return this.#out.priority === 'bulk' ? this.#out.inFlight : 0;
  }

  /** Marks the stream as a file transfer, which conversation traffic may overtake. */
  markBulk(): void {
    this.#out.priority = 'bulk';
  }

  /** Marks the stream as one of requests and replies, whose credit can wait a moment to go with the next of them. */
  markTwoWay(): void {
    this.#heldCredit ??= new HeldCredit(this.#owner.clock, (bytes) => this.#sendCredit(bytes));
  }

  /** Grants credit in large steps, since a relay bills for each. The peer must not mark this stream as bulk. */
  expectInteractive(): void {
    this.#in.creditBytes = INTERACTIVE_WINDOW_BYTES / 4;
  }

  /**
   * Does nothing once the stream has ended. `data` is not copied, so it must not change until the stream has drained.
   */
  send(message: Out, { isPadded = false } = {}): void {
    if (!this.open) return;
    this.#out.send(encodeMessage(message, isPadded ? PADDING_BYTES : undefined));
    this.#heldCredit?.flush();
  }

  /** Resolves when the send buffer is empty, or the stream has ended. */
  drained(): Promise<void> {
    return new Promise((resolve) => this.#out.whenDrained(resolve));
  }

  /** Returns the next message, 'unknown' for a type that this build lacks, or undefined after a clean end. */
  async next<V extends MessageSchemas>(schemas: V): Promise<MessageOf<V> | 'unknown' | undefined> {
    const message = await this.#in.next();
    try {
      return message && (decodeMessage(schemas, message) ?? 'unknown');
    } catch (error) {
      throw refusals.garbled(error instanceof Error && 'issues' in error ? 'a malformed message' : messageOf(error));
    }
  }

  /** Ignores incoming messages until the stream ends, for a subscription. Rejects if it ends with a refusal. */
  async waitForEnd(): Promise<void> {
    while (await this.next({}));
  }

  /** Yields each known message until a clean end. Throws the refusal if the stream ends with one. */
  async *read<V extends MessageSchemas>(schemas: V): AsyncGenerator<MessageOf<V>, void> {
    for (let message = await this.next(schemas); message; message = await this.next(schemas)) {
      if (message !== 'unknown') yield message;
    }
  }

  /**
   * Like `read`, for file transfers: each message's `data` is freed when the next one is requested. Otherwise buffers
   * that had waited in the queue would reach the garbage collector's old generation, and stay for a long time.
   */
  async *consume<V extends MessageSchemas>(schemas: V): AsyncGenerator<MessageOf<V>, void> {
    for await (const message of this.read(schemas)) {
      yield message;
      const buffer = (message as Message).data?.buffer;
      if (buffer instanceof ArrayBuffer) buffer.transfer(0);
    }
  }

  /** A clean end is sent after the buffered messages. A refusal discards them and is sent at once. */
  end(why?: Refusal): void {
    if (!this.open) return;
    this.#state = 'ending';
    this.#in.end(why);
    if (why) this.#out.discard();
    this.#out.whenDrained(() => {
      if (this.#state !== 'over') this.#owner.write('end', encodeEnding(why));
      this.closeLocally(why);
    });
  }

  /** Frees what has not been read. Call this after `end`, when the stream's reader has finished. */
  discardUnread(): void {
    this.#in.discard();
  }

  /** Called by the connection with each incoming frame. Throws if the frame breaks the protocol. */
  receive({ kind, payload }: Frame): void {
    if (kind === 'credit') this.#out.credit(decodeNumber(payload));
    else if (kind === 'end') this.closeLocally(decodeEnding(payload));
    else if (this.open) this.#in.receive(payload, kind === 'last');
  }

  /** Called by the connection once the stream has an id and may send. */
  start(): void {
    this.#out.start();
  }

  /** Called by the connection when credit has arrived, so that buffered frames may go. */
  flush(): void {
    this.#out.flush();
  }

  /** Ends the stream on this side without telling the peer. */
  closeLocally(why: Refusal | undefined): void {
    if (this.#state === 'over') return;
    this.#state = 'over';
    this.#owner.ended();
    this.#in.end(why);
    this.#out.discard();
    this.#heldCredit?.discard();
  }

  #sendCredit(bytes: number): void {
    this.#owner.write('credit', encodeNumber(bytes));
  }
}
