// Encodes and decodes frames: one varint that holds the stream id and the kind, followed by the payload.
import * as decoding from 'lib0/decoding';
import * as encoding from 'lib0/encoding';

/** In wire order. `more` and `last` carry the pieces of a message. `end` on stream 0 closes the connection. */
const KINDS = ['last', 'more', 'credit', 'end', 'ping', 'pong', 'beat', 'reserved'] as const;

export type FrameKind = (typeof KINDS)[number];

export interface Frame {
  readonly stream: number;
  readonly kind: FrameKind;
  readonly payload: Uint8Array;
}

export const NO_BYTES: Uint8Array = new Uint8Array(0);

/** The payload is passed in parts, so that sending copies the bytes only once, here. */
export function encodeFrame(stream: number, kind: FrameKind, payload: readonly Uint8Array[]): Uint8Array {
  return concat([encodeNumber(stream * KINDS.length + KINDS.indexOf(kind)), ...payload]);
}

export function decodeFrame(bytes: Uint8Array): Frame {
  const decoder = decoding.createDecoder(bytes);
  const header = decoding.readVarUint(decoder);
  return {
    stream: Math.floor(header / KINDS.length),
    kind: KINDS[header % KINDS.length] ?? 'reserved',
    payload: bytes.subarray(decoder.pos),
  };
}

export const encodeNumber = (value: number): Uint8Array =>
  encoding.encode((encoder) => encoding.writeVarUint(encoder, value));

export const decodeNumber = (bytes: Uint8Array): number => decoding.readVarUint(decoding.createDecoder(bytes));

export function concat(parts: readonly Uint8Array[]): Uint8Array {
  const whole = new Uint8Array(parts.reduce((size, part) => size + part.length, 0));
  let offset = 0;
  for (const part of parts) {
    whole.set(part, offset);
    offset += part.length;
  }
  return whole;
}
