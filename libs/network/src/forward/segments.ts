// Encodes the segments of forwarded connections. Each is a kind (1 byte), a connection id (4 bytes) and a size (4 bytes),
// which for `data` is followed by that many bytes.
import { refusals } from '@belay/wire';

/** In wire order. `end` closes one direction, and `refused` is a reset because nothing listens. */
const KINDS = ['open', 'data', 'credit', 'end', 'reset', 'refused'] as const;
const HEADER_BYTES = 9;

export interface Segment {
  readonly kind: (typeof KINDS)[number];
  readonly connection: number;
  readonly data?: Uint8Array;
  /** For `credit`, how many more bytes the other end may send. */
  readonly credit?: number;
}

export const sizeOf = ({ data }: Segment): number => HEADER_BYTES + (data?.length ?? 0);

export function encodeSegments(segments: readonly Segment[]): Uint8Array {
  const message = Buffer.allocUnsafe(segments.reduce((sum, segment) => sum + sizeOf(segment), 0));
  let at = 0;
  for (const segment of segments) {
    const { kind, connection, data, credit = 0 } = segment;
    message.writeUInt8(KINDS.indexOf(kind), at);
    message.writeUInt32BE(connection, at + 1);
    message.writeUInt32BE(data?.length ?? credit, at + 5);
    if (data) message.set(data, at + HEADER_BYTES);
    at += sizeOf(segment);
  }
  return message;
}

export function* decodeSegments(message: Uint8Array): Generator<Segment, void> {
  const view = new DataView(message.buffer, message.byteOffset, message.length);
  for (let at = 0; at < message.length; ) {
    const start = at + HEADER_BYTES;
    const kind = KINDS[view.getUint8(at)];
    if (!kind || start > message.length) throw refusals.garbled('a malformed segment');
    const [connection, size] = [view.getUint32(at + 1), view.getUint32(at + 5)];
    at = kind === 'data' ? start + size : start;
    if (at > message.length) throw refusals.garbled('a truncated segment');
    yield kind === 'data'
      ? { kind, connection, data: message.subarray(start, at) }
      : { kind, connection, credit: size };
  }
}
