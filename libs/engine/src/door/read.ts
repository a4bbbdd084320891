// Requests that only read: a blob by its hash, the list of conversations, and a whole transcript.
import { clipSchema, type Entry, toBytes } from '@belay/conversation';
import { type EngineMessage, refusals, type Stream } from '@belay/wire';
import type { Method } from './method.ts';
import { workspaceOf } from './workspace.ts';

const CHUNK_BYTES = 256 * 1024;
const LIST_ROWS = 500;

export const blob: Method<'blob'> = async ({ engine, stream }, { conversation, hash }) => {
  const { store } = engine.options;
  const data = store.ledger(store.named(conversation)).blob(hash);
  if (!data) throw refusals.noBlob();
  await sendChunks(stream, data);
};

export const list: Method<'list'> = async (call, { dir }) => {
  const workspace = workspaceOf(call, dir);
  const conversations = call.engine.options.store.list();
  do {
    call.stream.send({ type: 'conversations', workspace, conversations: conversations.splice(0, LIST_ROWS) });
    await call.stream.drained();
  } while (conversations.length > 0 && call.stream.open);
};

/** The conversation's summary, and then its entries as JSON Lines with every clip made whole. */
export const exportEntries: Method<'export'> = async (call, { conversation, dir }) => {
  const { engine, stream } = call;
  const { store } = engine.options;
  const summary = conversation ? store.named(conversation) : store.latest(workspaceOf(call, dir));
  if (!summary) throw refusals.noConversationYet(workspaceOf(call, dir));
  const { transcript } = engine.conversations.get(summary);
  const whole = (_: string, value: unknown): unknown => {
    const clipped = typeof value === 'object' && value !== null && 'whole' in value;
    return clipped ? { text: transcript.expand(clipSchema.parse(value)) } : value;
  };
  const lineOf = (entry: Entry): string => {
    const line = JSON.stringify(entry);
    return `${line.includes('"whole":') ? JSON.stringify(entry, whole) : line}\n`;
  };
  stream.yieldToTalk();
  stream.send({ type: 'conversations', conversations: [summary] });
  for (const entries of transcript.pages()) {
    if (!stream.open) return;
    await sendChunks(stream, toBytes(entries.map(lineOf).join('')));
  }
};

async function sendChunks(stream: Stream<EngineMessage>, data: Uint8Array): Promise<void> {
  for (let start = 0; start < data.length && stream.open; start += CHUNK_BYTES) {
    stream.send({ type: 'chunk', data: data.subarray(start, start + CHUNK_BYTES) });
    await stream.drained();
  }
}
