// One of a connection's streams: messages both ways, until either side ends it.
import { decodeNumber, encodeNumber, type Frame, type FrameKind } from './frame.ts';
import { Inflow } from './inflow.ts';
import {
  decodeEnding,
  decodeMessage,
  encodeEnding,
  encodeMessage,
  type Message,
  type MessageOf,
  type Vocabulary,
} from './message.ts';
import { Outflow, type Outlet } from './outflow.ts';
import { messageOf, type Refusal } from './refusal.ts';
import { refusals } from './refusals.ts';

export interface StreamHost extends Omit<Outlet, 'write'> {
  write(kind: FrameKind, ...payload: Uint8Array[]): void;
  /** The stream is over. */
  forget(): void;
}

/** Sends `Out`. What it hears is given to each read, because the first message decides what the rest are. */
export class Stream<Out extends Message = Message> {
  readonly #host: StreamHost;
  readonly #in: Inflow;
  readonly #out: Outflow;
  #state: 'open' | 'ending' | 'over' = 'open';

  constructor(host: StreamHost) {
    this.#host = host;
    this.#in = new Inflow((bytes) => host.write('credit', encodeNumber(bytes)));
    this.#out = new Outflow({ ...host, write: (piece, last) => host.write(last ? 'last' : 'more', ...piece) });
  }

  get open(): boolean {
    return this.#state === 'open';
  }

  /** The far end is behind: whatever is sent now waits in memory. */
  get congested(): boolean {
    return this.#out.congested;
  }

  get bulkInFlight(): number {
    return this.#out.lane === 'bulk' ? this.#out.inFlight : 0;
  }

  /** From here on, conversation traffic overtakes what this stream sends. */
  yieldToTalk(): void {
    this.#out.lane = 'bulk';
  }

  /** Does nothing once the stream has ended. Its `data` is not copied, and must not change until it has drained. */
  send(message: Out): void {
    if (this.open) this.#out.send(encodeMessage(message));
  }

  /** Resolves when all that was sent has left, or the stream has ended. */
  drained(): Promise<void> {
    return new Promise((resolve) => this.#out.whenDrained(resolve));
  }

  /** The next message, 'unknown' for a type that is newer than this build, or undefined after a clean end. */
  async next<V extends Vocabulary>(vocabulary: V): Promise<MessageOf<V> | 'unknown' | undefined> {
    const message = await this.#in.next();
    try {
      return message && (decodeMessage(vocabulary, message) ?? 'unknown');
    } catch (error) {
      throw refusals.garbled(error instanceof Error && 'issues' in error ? 'a malformed message' : messageOf(error));
    }
  }

  /** Every known message until a clean end. Any other end is thrown. */
  async *read<V extends Vocabulary>(vocabulary: V): AsyncGenerator<MessageOf<V>, void> {
    for (let message = await this.next(vocabulary); message; message = await this.next(vocabulary)) {
      if (message !== 'unknown') yield message;
    }
  }

  /**
   * As `read`, for a file: each message's `data` is freed when the next is asked for. Left to the collector, those that
   * had waited their turn would count as old, and stay for a long time.
   */
  async *consume<V extends Vocabulary>(vocabulary: V): AsyncGenerator<MessageOf<V>, void> {
    for await (const message of this.read(vocabulary)) {
      yield message;
      const buffer = (message as Message).data?.buffer;
      if (buffer instanceof ArrayBuffer) buffer.transfer(0);
    }
  }

  /** A clean end follows what was sent. A refusal goes at once, in place of what is still held back. */
  end(why?: Refusal): void {
    if (!this.open) return;
    this.#state = 'ending';
    this.#in.end(why);
    if (why) this.#out.discard();
    this.#out.whenDrained(() => {
      if (this.#state !== 'over') this.#host.write('end', encodeEnding(why));
      this.sever(why);
    });
  }

  /** For the connection: a frame has come. Throws if it breaks the rules. */
  receive({ kind, payload }: Frame): void {
    if (kind === 'credit') this.#out.credit(decodeNumber(payload));
    else if (kind === 'end') this.sever(decodeEnding(payload));
    else if (this.open) this.#in.receive(payload, kind === 'last');
  }

  /** For the connection: it has a number, so what it sends may leave. */
  start(): void {
    this.#out.start();
  }

  /** For the connection: there may be room again. */
  pump(): void {
    this.#out.pump();
  }

  /** For the connection: ends here, without a word to the far end. */
  sever(why: Refusal | undefined): void {
    if (this.#state === 'over') return;
    this.#state = 'over';
    this.#host.forget();
    this.#in.end(why);
    this.#out.discard();
  }
}
