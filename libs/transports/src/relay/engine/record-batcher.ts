// Batches one event-loop tick's records into few WebSocket messages, because a hosted relay is billed per message.
import { encodeRecords, MAX_TRUNK_BYTES, RECORD_HEADER_BYTES, type TrunkRecord } from '@belay/relay/ends';
import type { Bytes } from '@belay/wire';

/**
 * The most that one window may add to a batch. The relay forwards nothing until a whole message has arrived, so a
 * larger batch would look like a dead connection on a slow link.
 */
const MAX_BYTES_PER_WINDOW = 16 * 1024;

interface Batch {
  readonly records: TrunkRecord[];
  bytes: number;
}

export class RecordBatcher {
  readonly #send: (message: Bytes) => void;
  #batches: Batch[] = [];
  /** For each window, the index of the last batch that holds its records, and their size in that batch. */
  readonly #usage = new Map<number, { parcel: number; bytes: number }>();

  constructor(send: (message: Bytes) => void) {
    this.#send = send;
  }

  add(record: TrunkRecord): void {
    if (this.#batches.length === 0) setImmediate(() => this.flush());
    const size = RECORD_HEADER_BYTES + record.bytes.length;
    let share = this.#usage.get(record.window) ?? { parcel: 0, bytes: 0 };
    const overShare = (): boolean => share.bytes > 0 && share.bytes + size > MAX_BYTES_PER_WINDOW;
    const overFull = (): boolean => (this.#batches[share.parcel]?.bytes ?? 0) + size > MAX_TRUNK_BYTES;
    while (overShare() || overFull()) share = { parcel: share.parcel + 1, bytes: 0 };

    const parcel = this.#batches[share.parcel] ?? { records: [], bytes: 0 };
    parcel.records.push(record);
    parcel.bytes += size;
    this.#batches[share.parcel] = parcel;
    this.#usage.set(record.window, { parcel: share.parcel, bytes: share.bytes + size });
  }

  flush(): void {
    const parcels = this.#batches;
    this.#batches = [];
    this.#usage.clear();
    for (const { records } of parcels) this.#send(encodeRecords(records));
  }
}
