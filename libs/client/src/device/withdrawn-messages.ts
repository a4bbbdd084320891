// Stores the text of recently withdrawn messages and cancelled edits, for `/withdrawn`.
import { type Clip, clipSchema, newId } from '@belay/conversation';
import type { StoreChange } from './device-store.ts';
import { decodeRecord, encodeRecord, type Replica } from './replica-keys.ts';

const MAX_KEPT = 20;
const POSITION_DIGITS = 12;

/** Newest first. */
export async function listWithdrawn({ store, withdrawn }: Replica): Promise<Clip[]> {
  return (await store.list(withdrawn)).map(([, record]) => decodeRecord(clipSchema, record)).reverse();
}

/** Returns the changes that add these texts, oldest first, for the caller to store in its own transaction. */
export async function withdrawnRecords({ store, withdrawn }: Replica, texts: readonly Clip[]): Promise<StoreChange[]> {
  const keys = (await store.list(withdrawn)).map(([key]) => key);
  const next = Number.parseInt(keys.at(-1)?.slice(withdrawn.length) ?? '0', 10) + 1;
  const added = texts.map((text, index): StoreChange => {
    return [`${withdrawn}${String(next + index).padStart(POSITION_DIGITS, '0')}-${newId()}`, encodeRecord(text)];
  });
  return [...added, ...keys.slice(0, added.length - MAX_KEPT).map((key): StoreChange => [key])];
}
