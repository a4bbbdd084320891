// The records that multiplex all windows over the engine's socket. Each is a kind (1 byte), a window id (4 bytes), a
// length (2 bytes) and a payload.
import type { Bytes } from '@belay/wire';

export const RECORD_HEADER_BYTES = 7;

/** A `stranger` record holds data from a socket without a ticket, and is used only for pairing. */
const KINDS = ['data', 'close', 'stranger'] as const;

export interface RelayRecord {
  readonly kind: (typeof KINDS)[number];
  readonly window: number;
  readonly bytes: Bytes;
}

export function encodeRecords(records: readonly RelayRecord[]): Bytes {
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

/** Undefined if the message is truncated. Records of an unknown kind are skipped. */
export function decodeRecords(message: Bytes): RelayRecord[] | undefined {
  const view = new DataView(message.buffer, message.byteOffset, message.length);
  const records: RelayRecord[] = [];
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
