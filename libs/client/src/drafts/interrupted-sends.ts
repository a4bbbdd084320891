// Records that let a later window recover a message whose window died before the message reached the outbox.
import { type Span, spanSchema } from '@belay/conversation';
import * as z from 'zod/mini';
import type { StoreChange } from '../device/device-store.ts';
import { decodeRecord, encodeRecord, type Replica } from '../device/replica-keys.ts';

const orderPrefix = ({ sending }: Replica): string => `${sending}order/`;
const sourcePrefix = ({ sending }: Replica): string => `${sending}source/`;

/** Lists the drafts that a window is sending, oldest first, and then its current draft. Omit `drafts` to delete the record. */
export function sendOrderRecord(replica: Replica, window: string, drafts?: readonly string[]): StoreChange {
  return [orderPrefix(replica) + window, drafts && encodeRecord(drafts)];
}

/** Returns pairs of a window id and its draft ids. */
export function listSendOrders(replica: Replica): Promise<[string, string[]][]> {
  return listUnder(replica, orderPrefix(replica), z.array(z.string()));
}

/** Names the characters of other drafts that were moved into `draft`. Omit `source` to delete the record. */
export function movedSourceRecord(replica: Replica, draft: string, source?: readonly Span[]): StoreChange {
  return [sourcePrefix(replica) + draft, source && encodeRecord(source)];
}

/** Returns pairs of a draft id and its moved characters. */
export function listMovedSources(replica: Replica): Promise<[string, Span[]][]> {
  return listUnder(replica, sourcePrefix(replica), z.array(spanSchema));
}

async function listUnder<T>({ store }: Replica, prefix: string, schema: z.ZodMiniType<T>): Promise<[string, T][]> {
  return (await store.list(prefix)).map(([key, record]) => [key.slice(prefix.length), decodeRecord(schema, record)]);
}
