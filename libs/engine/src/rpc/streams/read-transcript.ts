// Sends a stored part of a transcript by its hash, or exports a whole transcript.
import { clipSchema, type Entry, toBytes } from '@belay/conversation';
import { type EngineMessage, refusals, type Stream } from '@belay/wire';
import type { StreamHandler } from '../handler.ts';

const CHUNK_BYTES = 256 * 1024;

/** A blob is a sealed page, or text that was too long for a page. */
export const readBlob: StreamHandler<'blob', 'store'> = async ({ store, stream }, { conversation, hash }) => {
  const data = store.conversation(store.getByPrefix(conversation)).blob(hash);
  if (!data) throw refusals.noBlob();
  await sendChunks(stream, data);
};

/** Sends the conversation's summary, and then its entries as JSON Lines, with the full text of every clip. */
export const exportTranscript: StreamHandler<'export', 'store' | 'conversations'> = async (context, request) => {
  const { store, conversations, caller, stream } = context;
  const { conversation, dir } = request;
  const summary = conversation ? store.getByPrefix(conversation) : store.latest(caller.resolveWorkspace(dir));
  if (!summary) throw refusals.noConversationYet(caller.resolveWorkspace(dir));
  const { transcript } = conversations.get(summary);
  const expandClips = (_: string, value: unknown): unknown => {
    const isClipped = typeof value === 'object' && value !== null && 'whole' in value;
    return isClipped ? { text: transcript.expand(clipSchema.parse(value)) } : value;
  };
  const toLine = (entry: Entry): string => {
    const line = JSON.stringify(entry);
    return `${line.includes('"whole":') ? JSON.stringify(entry, expandClips) : line}\n`;
  };
  stream.markBulk();
  stream.send({ type: 'conversations', conversations: [summary] });
  for (const entries of transcript.pages()) {
    if (!stream.open) return;
    await sendChunks(stream, toBytes(entries.map(toLine).join('')));
  }
};

async function sendChunks(stream: Stream<EngineMessage>, data: Uint8Array): Promise<void> {
  for (let start = 0; start < data.length && stream.open; start += CHUNK_BYTES) {
    stream.send({ type: 'chunk', data: data.subarray(start, start + CHUNK_BYTES) });
    await stream.drained();
  }
}
