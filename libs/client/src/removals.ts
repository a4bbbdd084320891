// Frees what a device keeps of conversations that were removed, all but what a person has yet to send.
import { toBytes, toText } from '@belay/conversation';
import { allOf, answersTo } from './ask.ts';
import type { DeviceStore, StoreChange } from './device-store.ts';
import type { Greeting } from './link.ts';
import { encodeRecord, Replica } from './replica.ts';

/** Asks which have gone since this device last asked. */
export async function learnOfRemovals(shelf: DeviceStore, greeting: Greeting): Promise<void> {
  const { engine } = greeting.welcome;
  const key = `removals/${engine}`;
  const after = Number(toText((await shelf.get(key)) ?? new Uint8Array()));
  for (const { conversations, last } of await allOf(answersTo(greeting, { type: 'removals', after }), 'removals')) {
    for (const conversation of conversations) {
      const replica = await Replica.named(shelf, engine, conversation);
      if (replica?.about.conversation === conversation) await abandon(replica);
    }
    await shelf.write([[key, toBytes(String(last))]], 'lazy');
  }
}

/** What it leaves is for `salvage`. */
export async function abandon(replica: Replica): Promise<void> {
  const { shelf, about } = replica;
  const signposts = (await replica.signpostKeys()).map((key): StoreChange => [key]);
  await shelf.write([[replica.removed, encodeRecord(about)], ...signposts], 'lazy');
  await shelf.clear([...replica.copies, replica.withdrawn, replica.sending]);
}
