// The text of the messages that this device last withdrew from a conversation, and of the edits that it gave up.
import { type Clip, clipSchema, newId } from '@belay/conversation';
import type { StoreChange } from '../device-store.ts';
import { decodeRecord, encodeRecord, type Replica } from '../replica.ts';

const MOST_KEPT = 20;
const PLACE_DIGITS = 12;

/** Newest first. */
export async function listWithdrawn({ shelf, withdrawn }: Replica): Promise<Clip[]> {
  return (await shelf.list(withdrawn)).map(([, record]) => decodeRecord(clipSchema, record)).reverse();
}

/** The changes that add these, oldest first, for the caller's own transaction. */
export async function keepWithdrawn({ shelf, withdrawn }: Replica, texts: readonly Clip[]): Promise<StoreChange[]> {
  const keys = (await shelf.list(withdrawn)).map(([key]) => key);
  const next = Number.parseInt(keys.at(-1)?.slice(withdrawn.length) ?? '0', 10) + 1;
  const added = texts.map((text, index): StoreChange => {
    return [`${withdrawn}${String(next + index).padStart(PLACE_DIGITS, '0')}-${newId()}`, encodeRecord(text)];
  });
  return [...added, ...keys.slice(0, added.length - MOST_KEPT).map((key): StoreChange => [key])];
}
