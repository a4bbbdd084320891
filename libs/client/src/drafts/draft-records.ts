// How a device stores a draft: the time of its last change, followed by its Yjs state.
import { Draft } from '@belay/conversation';
import { concat } from '@belay/wire';

const TIME_BYTES = 8;

export function encodeDraft(at: number, state: Uint8Array): Uint8Array {
  const time = new Uint8Array(TIME_BYTES);
  new DataView(time.buffer).setFloat64(0, at);
  return concat([time, state]);
}

/** Merges the record into `draft`, and returns the record's time. */
export function mergeRecord(draft: Draft, record: Uint8Array): number {
  draft.merge(record.subarray(TIME_BYTES));
  return new DataView(record.buffer, record.byteOffset).getFloat64(0);
}

/** Reads stored drafts, oldest first. Records whose keys end in the same draft id are merged. */
export function readDrafts(records: readonly [string, Uint8Array][]): { text: string; at: number }[] {
  const copies = Map.groupBy(records, ([key]) => key.slice(key.lastIndexOf('/') + 1));
  const drafts = [...copies].map(([id, group]) => {
    const draft = new Draft(id);
    const at = Math.max(...group.map(([, record]) => mergeRecord(draft, record)));
    return { text: draft.text, at };
  });
  return drafts.sort((a, b) => a.at - b.at);
}
