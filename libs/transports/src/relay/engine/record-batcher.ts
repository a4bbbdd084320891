// Batches one event-loop tick's records into few WebSocket messages, because a hosted relay is billed per message.
import { encodeRecords, MAX_ENGINE_MESSAGE_BYTES, RECORD_HEADER_BYTES, type RelayRecord } from '@belay/relay/ends';
import type { Bytes } from '@belay/wire';

/**
 * The most that one window may add to a batch. The relay forwards nothing until a whole message has arrived, so a
 * larger batch would look like a dead connection on a slow link.
 */
const MAX_BYTES_PER_WINDOW = 16 * 1024;

interface Batch {
  readonly records: RelayRecord[];
  bytes: number;
}

export class RecordBatcher {
  readonly #send: (message: Bytes) => void;
  #batches: Batch[] = [];
  /** For each window, the index of the last batch that holds its records, and their size in that batch. */
  readonly #usage = new Map<number, { batch: number; bytes: number }>();

  constructor(send: (message: Bytes) => void) {
    this.#send = send;
  }

  add(record: RelayRecord): void {
    if (this.#batches.length === 0) setImmediate(() => this.flush());
    const size = RECORD_HEADER_BYTES + record.bytes.length;
    let usage = this.#usage.get(record.window) ?? { batch: 0, bytes: 0 };
    const windowIsFull = (): boolean => usage.bytes > 0 && usage.bytes + size > MAX_BYTES_PER_WINDOW;
    const batchIsFull = (): boolean => (this.#batches[usage.batch]?.bytes ?? 0) + size > MAX_ENGINE_MESSAGE_BYTES;
    while (windowIsFull() || batchIsFull()) usage = { batch: usage.batch + 1, bytes: 0 };

    const batch = this.#batches[usage.batch] ?? { records: [], bytes: 0 };
    batch.records.push(record);
    batch.bytes += size;
    this.#batches[usage.batch] = batch;
    this.#usage.set(record.window, { batch: usage.batch, bytes: usage.bytes + size });
  }

  flush(): void {
    const batches = this.#batches;
    this.#batches = [];
    this.#usage.clear();
    for (const { records } of batches) this.#send(encodeRecords(records));
  }
}
