// Keeps the start and the end of an output of any length, as text for the model.

const HEAD = 6000;
const TAIL = 14_000;
const SAMPLE_BYTES = 1024;
/** Text may have a few unprintable characters, such as the NULs of `find -print0` or Latin-1 accents. */
const BINARY_SHARE = 0.25;
// biome-ignore lint/suspicious/noControlCharactersInRegex: they are what is being counted.
const UNPRINTABLE = /[\0-\x06\x0e-\x1a\x1c-\x1f\ufffd]/g;

export function isBinary(bytes: Buffer): boolean {
  const sample = bytes.toString('utf8', 0, SAMPLE_BYTES);
  // A chunk of a stream can begin or end inside a character.
  const unprintable = sample.replace(/^\ufffd{1,3}|\ufffd$/g, '').match(UNPRINTABLE) ?? [];
  return unprintable.length > sample.length * BINARY_SHARE;
}

export class HeadAndTail {
  readonly #kept = Buffer.alloc(HEAD + TAIL);
  #length = 0;

  /** The whole output, as long as it has fitted. */
  get bytes(): Buffer {
    return this.#kept.subarray(0, this.#length);
  }

  hasRoomFor(bytes: Buffer): boolean {
    return this.#length + bytes.length <= HEAD + TAIL;
  }

  add(bytes: Buffer): void {
    const fitted = this.#length < HEAD + TAIL ? bytes.copy(this.#kept, this.#length) : 0;
    const over = bytes.subarray(Math.max(fitted, bytes.length - TAIL));
    this.#kept.copyWithin(HEAD, HEAD + over.length);
    over.copy(this.#kept, HEAD + TAIL - over.length);
    this.#length += bytes.length;
  }

  /** `rest` says where to find the omitted part, and is called only if something is omitted. */
  text(rest: () => string): string {
    const { bytes } = this;
    const missing = this.#length - bytes.length;
    const [head, tail] = missing > 0 ? [bytes.subarray(0, HEAD), bytes.subarray(HEAD)] : [bytes, Buffer.alloc(0)];
    if (isBinary(head) || isBinary(tail)) return `[The output is ${this.#length} bytes of binary data. ${rest()}]`;
    return missing > 0 ? `${head}\n[${missing} bytes are left out here. ${rest()}]\n${tail}` : head.toString();
  }
}
