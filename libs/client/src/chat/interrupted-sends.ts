// What a device stores so that messages come back if their window dies before they reach the outbox.
import { type Span, spanSchema } from '@belay/conversation';
import * as z from 'zod/mini';
import type { StoreChange } from '../device-store.ts';
import { decodeRecord, encodeRecord, type Replica } from '../replica.ts';

const orderPrefix = ({ sending }: Replica): string => `${sending}order/`;
const sourcePrefix = ({ sending }: Replica): string => `${sending}source/`;

/** The drafts that a window is sending, oldest first, and then the one in its composer. With none, the removal. */
export function sendOrderRecord(replica: Replica, window: string, drafts?: readonly string[]): StoreChange {
  return [orderPrefix(replica) + window, drafts && encodeRecord(drafts)];
}

/** By window. */
export function listSendOrders(replica: Replica): Promise<[string, string[]][]> {
  return listUnder(replica, orderPrefix(replica), z.array(z.string()));
}

/** The characters of other drafts whose text was moved into this one. With none, the removal. */
export function movedSourceRecord(replica: Replica, draft: string, source?: readonly Span[]): StoreChange {
  return [sourcePrefix(replica) + draft, source && encodeRecord(source)];
}

/** By draft. */
export function listMovedSources(replica: Replica): Promise<[string, Span[]][]> {
  return listUnder(replica, sourcePrefix(replica), z.array(spanSchema));
}

async function listUnder<T>({ shelf }: Replica, prefix: string, schema: z.ZodMiniType<T>): Promise<[string, T][]> {
  return (await shelf.list(prefix)).map(([key, record]) => [key.slice(prefix.length), decodeRecord(schema, record)]);
}
