// Sends a stored part of a transcript by its hash, its latest turn, or the whole of it.
import { clipSchema, type Entry, toBytes } from '@belay/conversation';
import { refusals } from '@belay/wire';
import type { Transcript } from '../../conversation/transcript.ts';
import type { StreamContext, StreamHandler } from '../handler.ts';

const CHUNK_BYTES = 256 * 1024;

/** A blob is a sealed page, or text that was too long for a page. */
export const readBlob: StreamHandler<'blob', 'store'> = async (context, { conversation, hash }) => {
  const { store } = context;
  const data = store.conversation(store.getByPrefix(conversation)).blob(hash);
  if (!data) throw refusals.noBlob();
  await sendChunks(context, data);
};

/** Sends the conversation's summary, and then its entries as JSON Lines, with the full text of every clip. */
export const exportTranscript: StreamHandler<'export', 'store' | 'conversations'> = async (context, request) => {
  const { store, conversations, caller, stream } = context;
  const { conversation, dir } = request;
  const summary = conversation ? store.getByPrefix(conversation) : store.latest(caller.resolveWorkspace(dir));
  if (!summary) throw refusals.noConversationYet(caller.resolveWorkspace(dir));
  const { transcript } = conversations.get(summary);
  stream.markBulk();
  stream.send({ type: 'conversations', conversations: [summary] });
  await sendEntries(context, transcript, transcript.pages());
};

export const readLastTurn: StreamHandler<'last-turn', 'store' | 'conversations'> = async (context, request) => {
  const { store, conversations, stream } = context;
  const summary = store.getByPrefix(request.conversation);
  const { transcript, turns } = conversations.get(summary);
  const { turn, lastTurn } = transcript.status;
  // A conversation whose last turn was run by an earlier release does not say where that began.
  const first = (turn?.task ? undefined : turn?.id) ?? lastTurn?.id ?? 0;
  const entries = transcript.since(first);
  const start = entries.findLastIndex((entry) => entry.kind === 'message' && !entry.task && entry.turn === undefined);
  const end = entries.findIndex((entry) => entry.kind === 'end' && entry.turn === entries[start]?.id);
  const ofTurn = start < 0 ? [] : entries.slice(start, end < 0 ? undefined : end + 1);
  // Loading the conversation may have changed its summary.
  stream.send({ type: 'conversations', conversations: [store.getByPrefix(summary.id)] });
  await sendEntries(context, transcript, [ofTurn.filter(isOutcome)]);
  if (lastTurn && stream.open) turns.markSeen(lastTurn.id);
};

const isOutcome = (entry: Entry): boolean =>
  (entry.kind === 'reply' && !entry.thought) ||
  (entry.kind === 'notice' && entry.tone === 'warning') ||
  entry.kind === 'end';

async function sendEntries(
  context: StreamContext,
  transcript: Transcript,
  pages: Iterable<readonly Entry[]>,
): Promise<void> {
  const expandClips = (_: string, value: unknown): unknown => {
    const isClipped = typeof value === 'object' && value !== null && 'whole' in value;
    return isClipped ? { text: transcript.expand(clipSchema.parse(value)) } : value;
  };
  const toLine = (entry: Entry): string => {
    const line = JSON.stringify(entry);
    return `${line.includes('"whole":') ? JSON.stringify(entry, expandClips) : line}\n`;
  };
  for (const entries of pages) {
    if (!context.stream.open) return;
    await sendChunks(context, toBytes(entries.map(toLine).join('')));
  }
}

/** All of `data` counts against the device's memory until its last chunk has gone. */
export async function sendChunks(
  { caller, stream }: StreamContext,
  data: Uint8Array,
  size = CHUNK_BYTES,
): Promise<void> {
  const release = caller.memory.reserve(data.length);
  for (let start = 0; start < data.length && stream.open; start += size) {
    stream.send({ type: 'chunk', data: data.subarray(start, start + size) });
    await stream.drained();
  }
  release();
}
