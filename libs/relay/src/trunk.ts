// The engine's one socket carries every window's traffic, as records: kind (1), window (4), length (2), bytes.
import type { Bytes } from '@belay/wire';

export const RECORD_HEADER_BYTES = 7;

/** `stranger` is data from a socket with no ticket, which is good for pairing alone. */
const KINDS = ['data', 'close', 'stranger'] as const;

export interface TrunkRecord {
  readonly kind: (typeof KINDS)[number];
  readonly window: number;
  readonly bytes: Bytes;
}

export function encodeRecords(records: readonly TrunkRecord[]): Bytes {
  const message = new Uint8Array(records.reduce((sum, { bytes }) => sum + RECORD_HEADER_BYTES + bytes.length, 0));
  const view = new DataView(message.buffer);
  let at = 0;
  for (const { kind, window, bytes } of records) {
    view.setUint8(at, KINDS.indexOf(kind));
    view.setUint32(at + 1, window);
    view.setUint16(at + 5, bytes.length);
    message.set(bytes, at + RECORD_HEADER_BYTES);
    at += RECORD_HEADER_BYTES + bytes.length;
  }
  return message;
}

/** Undefined for a message that is cut short. A record of a kind added later is skipped. */
export function decodeRecords(message: Bytes): TrunkRecord[] | undefined {
  const view = new DataView(message.buffer, message.byteOffset, message.length);
  const records: TrunkRecord[] = [];
  for (let at = 0; at < message.length; ) {
    const start = at + RECORD_HEADER_BYTES;
    if (start > message.length) return undefined;
    const end = start + view.getUint16(at + 5);
    if (end > message.length) return undefined;
    const kind = KINDS[view.getUint8(at)];
    if (kind) records.push({ kind, window: view.getUint32(at + 1), bytes: message.subarray(start, end) });
    at = end;
  }
  return records;
}
