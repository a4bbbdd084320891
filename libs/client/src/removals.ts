// Frees what a device keeps of conversations that were removed. What a person typed for one goes back to a composer.
import { toBytes, toText } from '@belay/conversation';
import { allOf, answersTo } from './ask.ts';
import type { Chat } from './chat/chat.ts';
import { readDrafts } from './chat/drafts.ts';
import { listUnsent } from './chat/outbox.ts';
import { readChips } from './chat/tray.ts';
import type { Greeting } from './link.ts';
import { encodeRecord, Replica } from './replica.ts';
import type { Change, Shelf } from './shelf.ts';

/** Asks which have gone since this device last asked. */
export async function learnOfRemovals(shelf: Shelf, greeting: Greeting): Promise<void> {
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

/** Deletes all but what a person typed. */
export async function abandon(replica: Replica): Promise<void> {
  const { shelf, about } = replica;
  const signposts = (await replica.signpostKeys()).map((key): Change => [key]);
  await shelf.write([[replica.removed, encodeRecord(about)], ...signposts], 'lazy');
  await shelf.clear(replica.copies);
}

/** Moves unsent messages, drafts and files into the composer of `chat`. Resolves with the ids that they were for. */
export async function salvage(chat: Chat): Promise<string[]> {
  const { shelf, about } = chat.replica;
  const salvaged: string[] = [];
  for (const replica of await Replica.removedFrom(shelf, about.engine)) {
    const unsent = await listUnsent(shelf, replica.outbox);
    const [drafts, trays] = [await shelf.list(replica.drafts), await shelf.list(replica.trays)];
    const writers = [
      ...unsent.map(({ window }) => window),
      ...drafts.map(([key]) => key.split('/').at(-2) ?? ''),
      ...trays.map(([key]) => key.split('/').at(-1) ?? ''),
    ];
    // A window that has not heard yet still shows them.
    const alive = await Promise.all(writers.map((window) => window !== chat.window && shelf.isAlive(window)));
    if (alive.includes(true)) continue;
    const messages = unsent.flatMap(({ request }) => (request.kind === 'message' ? [request] : []));
    const text = [...messages.map((message) => message.text), ...readDrafts(drafts)].filter(Boolean).join('\n\n');
    const files = messages.flatMap((message) => message.files ?? []);
    const chips = trays.flatMap(([, record]) => readChips(record));
    const keys = [replica.removed, ...unsent.map(({ key }) => key), ...[...drafts, ...trays].map(([key]) => key)];
    const any = text !== '' || files.length + chips.length > 0;
    const restored = any ? [...chat.drafts.restore(text), chat.tray.restore(files, chips)] : [];
    await shelf.write([...restored, ...keys.map((key): Change => [key])], 'synced');
    if (any) salvaged.push(replica.about.conversation);
  }
  return salvaged;
}
