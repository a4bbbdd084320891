// Reports how much memory a stream's buffer holds, so that the engine can limit it for each device (E6).

/** Charged for each buffered frame or message, since the objects around a tiny one are far larger than its bytes. */
export const ITEM_BYTES = 256;

export class BufferMeter {
  readonly #report: (change: number) => void;
  #bytes = 0;

  constructor(report: (change: number) => void) {
    this.#report = report;
  }

  /** The report may end the stream, so call this last. */
  set(bytes: number): void {
    const change = bytes - this.#bytes;
    this.#bytes = bytes;
    if (change !== 0) this.#report(change);
  }
}
