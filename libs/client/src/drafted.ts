// Finds the conversations in which this device has a draft or attached files.
import { readDrafts } from './chat/drafts.ts';
import { readChips } from './chat/tray.ts';
import type { DeviceStore } from './device-store.ts';
import { DRAFTS, Replica, TRAYS } from './replica.ts';

export interface Drafted {
  readonly replica: Replica;
  /** The newest draft's text, or else the names of the attached files. */
  readonly text: string;
  /** When it was last typed in. Files have no time. */
  readonly at: number | undefined;
  readonly windows: readonly string[];
}

/** The conversations of this engine for which the device has a draft or attached files. */
export async function listDrafted(shelf: DeviceStore, engine: string): Promise<Drafted[]> {
  const records = [...(await shelf.list(`${DRAFTS}${engine}/`)), ...(await shelf.list(`${TRAYS}${engine}/`))];
  const drafted: Drafted[] = [];
  for (const [conversation, own] of Map.groupBy(records, ([key]) => key.split('/')[2] ?? '')) {
    const drafts = readDrafts(own.filter(([key]) => key.startsWith(DRAFTS))).filter(({ text }) => text !== '');
    const [newest] = drafts.sort((a, b) => b.at - a.at);
    const chips = own.flatMap(([key, record]) => (key.startsWith(TRAYS) ? readChips(record) : []));
    const text = newest?.text ?? chips.map(({ name }) => name).join(', ');
    const replica = text === '' ? undefined : await Replica.named(shelf, engine, conversation);
    if (replica) drafted.push({ replica, text, at: newest?.at, windows: own.map(([key]) => key.split('/')[3] ?? '') });
  }
  return drafted;
}
