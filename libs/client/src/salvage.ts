// Gives back what a person typed for a conversation that its engine does not have.
import type { Attachment } from '@belay/conversation';
import type { Chat } from './chat/chat.ts';
import { readDrafts } from './chat/drafts.ts';
import { listUnsent } from './chat/outbox.ts';
import { readChips, type TrayChip } from './chat/tray.ts';
import type { StoreChange } from './device-store.ts';
import type { Replica } from './replica.ts';

interface Typed {
  readonly text: string;
  readonly files: readonly Attachment[];
  readonly chips: readonly TrayChip[];
  readonly any: boolean;
  /** The windows that wrote it, and the keys that it is under. */
  readonly writers: readonly string[];
  readonly keys: readonly string[];
}

/** Unsent messages, drafts and their files. */
export async function typedFor(replica: Replica): Promise<Typed> {
  const { shelf } = replica;
  const unsent = await listUnsent(shelf, replica.outbox);
  const [drafts, trays] = [await shelf.list(replica.drafts), await shelf.list(replica.trays)];
  const messages = unsent.flatMap(({ request }) => (request.kind === 'message' ? [request] : []));
  const texts = [...messages, ...readDrafts(drafts).sort((a, b) => a.at - b.at)].map(({ text }) => text);
  const text = texts.filter(Boolean).join('\n\n');
  const files = messages.flatMap((message) => message.files ?? []);
  const chips = trays.flatMap(([, record]) => readChips(record));
  const writers = [
    ...unsent.map(({ window }) => window),
    ...drafts.map(([key]) => key.split('/').at(-2) ?? ''),
    ...trays.map(([key]) => key.split('/').at(-1) ?? ''),
  ];
  const keys = [...unsent.map(({ key }) => key), ...[...drafts, ...trays].map(([key]) => key)];
  return { text, files, chips, any: text !== '' || files.length + chips.length > 0, writers, keys };
}

/** A draft that another window began keeps its own text and files. False if it has to stay in the composer. */
function makeRoom({ drafts, tray }: Chat): boolean {
  return !drafts.borrowed || (tray.chips.length === 0 && drafts.putBack());
}

/**
 * Moves what was typed for these into the composer of `chat`. Resolves with the ids of those that had any. What finds
 * no room there stays stored, for a later connection or window.
 */
export function salvage(chat: Chat, replicas: readonly Replica[]): Promise<string[]> {
  return chat.inTurn(async () => {
    const { shelf } = chat.replica;
    const salvaged: string[] = [];
    for (const replica of replicas) {
      const { text, files, chips, any, writers, keys } = await typedFor(replica);
      // A window that has not heard yet still shows them.
      const alive = await Promise.all(writers.map((window) => window !== chat.window && shelf.isAlive(window)));
      if (alive.includes(true) || (any && !makeRoom(chat))) continue;
      const restored = any ? chat.restore(text, files, chips) : [];
      await shelf.write([...restored, ...[replica.removed, ...keys].map((key): StoreChange => [key])], 'synced');
      if (any) salvaged.push(replica.about.conversation);
    }
    return salvaged;
  });
}
