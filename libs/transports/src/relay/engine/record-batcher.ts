// Batches one event-loop tick's records into few WebSocket messages, because a hosted relay is billed per message.
import { encodeRecords, MAX_TRUNK_BYTES, RECORD_HEADER_BYTES, type TrunkRecord } from '@belay/relay/ends';
import type { Bytes } from '@belay/wire';

/**
 * The most that one window may add to a batch. The relay forwards nothing until a whole message has arrived, so a
 * larger batch would look like a dead connection on a slow link.
 */
const WINDOW_SHARE_BYTES = 16 * 1024;

interface Parcel {
  readonly records: TrunkRecord[];
  bytes: number;
}

export class Packer {
  readonly #send: (message: Bytes) => void;
  #parcels: Parcel[] = [];
  /** For each window, the index of the last batch that holds its records, and their size in that batch. */
  readonly #shares = new Map<number, { parcel: number; bytes: number }>();

  constructor(send: (message: Bytes) => void) {
    this.#send = send;
  }

  add(record: TrunkRecord): void {
    if (this.#parcels.length === 0) setImmediate(() => this.flush());
    const size = RECORD_HEADER_BYTES + record.bytes.length;
    let share = this.#shares.get(record.window) ?? { parcel: 0, bytes: 0 };
    const overShare = (): boolean => share.bytes > 0 && share.bytes + size > WINDOW_SHARE_BYTES;
    const overFull = (): boolean => (this.#parcels[share.parcel]?.bytes ?? 0) + size > MAX_TRUNK_BYTES;
    while (overShare() || overFull()) share = { parcel: share.parcel + 1, bytes: 0 };

    const parcel = this.#parcels[share.parcel] ?? { records: [], bytes: 0 };
    parcel.records.push(record);
    parcel.bytes += size;
    this.#parcels[share.parcel] = parcel;
    this.#shares.set(record.window, { parcel: share.parcel, bytes: share.bytes + size });
  }

  flush(): void {
    const parcels = this.#parcels;
    this.#parcels = [];
    this.#shares.clear();
    for (const { records } of parcels) this.#send(encodeRecords(records));
  }
}
