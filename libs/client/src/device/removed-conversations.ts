// Frees a device's copies of removed conversations, except for input that the user has not yet sent.
import { toBytes, toText } from '@belay/conversation';
import type { Greeting } from '../connection/engine-connection.ts';
import { collectReplies, streamReplies } from '../connection/one-off-requests.ts';
import type { DeviceStore, StoreChange } from './device-store.ts';
import { encodeRecord, Replica } from './replica-keys.ts';

/** Asks the engine which conversations were removed since this device last asked, and discards their replicas. */
export async function syncRemovals(store: DeviceStore, greeting: Greeting): Promise<void> {
  const { engine } = greeting.welcome;
  const key = `removals/${engine}`;
  const after = Number(toText((await store.get(key)) ?? new Uint8Array()));
  for (const { conversations, last } of await collectReplies(
    streamReplies(greeting, { type: 'removals', after }),
    'removals',
  )) {
    for (const conversation of conversations) {
      const replica = await Replica.findByIdPrefix(store, engine, conversation);
      if (replica?.about.conversation === conversation) await discardReplica(replica);
    }
    await store.write([[key, toBytes(String(last))]], 'lazy');
  }
}

/** Keeps the outbox, drafts and trays, which `Composer.recover` later moves into a composer. */
export async function discardReplica(replica: Replica): Promise<void> {
  const { store, about } = replica;
  const indexEntries = (await replica.indexKeys()).map((key): StoreChange => [key]);
  await store.write([[replica.removed, encodeRecord(about)], ...indexEntries], 'lazy');
  await store.clear([...replica.cachePrefixes, replica.withdrawn, replica.sending]);
}
