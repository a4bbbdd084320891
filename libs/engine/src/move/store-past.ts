// Stores the pages and the older history of a staged copy a part at a time, so that the transaction that starts it is
// short however long the conversation is. Each member then reads those rows as a fork reads its ancestor's.
import { setImmediate } from 'node:timers/promises';
import type { HistoryItem } from '@belay/agent';
import { newId } from '@belay/conversation';
import { BufferCollector } from '@belay/home';
import { type MovePart, moveRefusals } from '@belay/wire';
import type { ConversationStore } from '../store/conversation-store.ts';
import type { MoveContext } from './context.ts';
import { freeBytes, historySchema, readJson } from './part-formats.ts';
import { createFileMapper, type MapFiles } from './place-attachments.ts';
import { readRecords } from './read-parts.ts';
import type { StagedCopy } from './staged-copies.ts';

export interface StoredPast {
  /** For each member that has a past, the reserved id under which it is stored. */
  readonly ancestors: ReadonlyMap<string, string>;
  /** The parts that remain to be stored. */
  readonly rest: readonly MovePart[];
  readonly mapFiles: MapFiles;
}

/** Unless `use` adopts the rows, the next sweep deletes them. */
export async function withStoredPast(
  context: MoveContext,
  root: string,
  copy: StagedCopy,
  use: (past: StoredPast) => Promise<unknown>,
): Promise<void> {
  const { store, home, clock } = context;
  const [first] = readRecords(store.moves, root, copy.parts);
  if (!first) throw moveRefusals.badData('a missing part');
  const mapFiles = createFileMapper(context, first.member, copy);
  const [ancestors, stored, collector] = [new Map<string, string>(), new Set<MovePart>(), new BufferCollector()];
  try {
    for (const [member, parts] of Map.groupBy(copy.parts, ({ conversation }) => conversation)) {
      const past = selectPast(context, root, parts);
      if (past.length === 0) continue;
      const id = newId();
      // Not the landing, which a sweep would forget while the copy is still staged.
      store.lineage.reserve({ id, workspace: home.conversation(id), at: clock.now() });
      ancestors.set(member, id);
      const rows = store.conversation({ id, workspace: copy.workspace });
      let pages = 0;
      for (const part of past) {
        store.movedRows.transaction('lazy', () => {
          if (part.kind === 'history') addHistory(rows, readHistory(context, root, part), mapFiles);
          else store.movedRows.addBlob(id, root, part.hash, part.kind === 'page' ? pages++ : null);
        });
        stored.add(part);
        collector.moved(part.size);
        await setImmediate();
      }
    }
    await use({ ancestors, mapFiles, rest: copy.parts.filter((part) => !stored.has(part)) });
  } finally {
    for (const id of ancestors.values()) store.lineage.release(id);
  }
}

export function addHistory(to: ConversationStore, items: readonly HistoryItem[], mapFiles: MapFiles): void {
  for (const item of items) to.addHistory(item.kind === 'prompt' ? { ...item, files: mapFiles(item.files) } : item);
}

/** The model's last step and what follows it stay the member's own rows, since a hook may still replace one. */
function selectPast(context: MoveContext, root: string, parts: readonly MovePart[]): MovePart[] {
  const history = parts.filter(({ kind }) => kind === 'history');
  const last = history.findLastIndex((part) => readHistory(context, root, part).some(({ kind }) => kind === 'step'));
  return [...parts.filter(({ kind }) => kind === 'page' || kind === 'text'), ...history.slice(0, Math.max(0, last))];
}

function readHistory({ store }: MoveContext, root: string, { hash }: MovePart): HistoryItem[] {
  const data = store.moves.readPart(root, hash);
  if (!data) throw moveRefusals.badData('a missing part');
  const items = readJson('history', historySchema, data);
  freeBytes(data);
  return items as HistoryItem[];
}
