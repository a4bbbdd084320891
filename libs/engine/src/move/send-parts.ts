// Offers parts to the target in batches, and sends what it lacks of each.
import { open } from 'node:fs/promises';
import { setImmediate } from 'node:timers/promises';
import { type EngineMessage, MAX_OFFERED_PARTS, moveRefusals, refusals, type Stream } from '@belay/wire';
import type { OutgoingPart } from './list-parts.ts';
import { freeBytes } from './part-formats.ts';

/** One frame, so that no buffer waits for the rest of its message for long enough to reach the old generation. */
const CHUNK_BYTES = 60 * 1024;
/** An offer's parts wait in memory for a round trip, unless they can be read again. */
const HELD_BYTES = 2 * 1024 * 1024;

export interface Receiver {
  readonly stream: Stream<EngineMessage>;
  /** Resolves with the offsets of the target's next `move-want`. */
  readOffsets(): Promise<readonly number[]>;
}

export async function sendParts(parts: AsyncIterable<OutgoingPart>, isFinal: boolean, to: Receiver): Promise<void> {
  let [batch, held]: [OutgoingPart[], number] = [[], 0];
  for await (const part of parts) {
    batch.push(part);
    if ('data' in part) held += part.data.length;
    if (batch.length < MAX_OFFERED_PARTS && held < HELD_BYTES) continue;
    await sendBatch(batch, isFinal, to);
    [batch, held] = [[], 0];
  }
  if (batch.length > 0) await sendBatch(batch, isFinal, to);
}

async function sendBatch(batch: readonly OutgoingPart[], isFinal: boolean, to: Receiver): Promise<void> {
  const { stream } = to;
  stream.send({ type: 'move-offer', parts: batch.map(({ part }) => part), isFinal });
  const offsets = await to.readOffsets();
  if (offsets.length !== batch.length) throw refusals.garbled('an answer to another offer');
  for (const [index, outgoing] of batch.entries()) {
    const offset = offsets[index] ?? 0;
    if ('data' in outgoing) await sendBytes(outgoing.data, offset, stream);
    else if (offset >= outgoing.part.size) continue;
    else if ('read' in outgoing) await sendBytes(outgoing.read(), offset, stream);
    else await sendFile(outgoing.path, offset, outgoing.part.size, stream);
  }
  await setImmediate();
}

async function sendBytes(data: Uint8Array, offset: number, stream: Stream<EngineMessage>): Promise<void> {
  for (let start = offset; start < data.length; start += CHUNK_BYTES)
    await sendChunk(data.subarray(start, start + CHUNK_BYTES), stream);
  freeBytes(data);
}

async function sendFile(path: string, offset: number, size: number, stream: Stream<EngineMessage>): Promise<void> {
  const file = await open(path);
  const buffer = new Uint8Array(Math.min(CHUNK_BYTES, size));
  try {
    for (let position = offset; position < size; ) {
      const { bytesRead } = await file.read(buffer, 0, Math.min(buffer.length, size - position), position);
      if (bytesRead === 0) throw moveRefusals.changed();
      await sendChunk(buffer.subarray(0, bytesRead), stream);
      position += bytesRead;
    }
  } finally {
    await file.close();
  }
}

async function sendChunk(data: Uint8Array, stream: Stream<EngineMessage>): Promise<void> {
  stream.send({ type: 'chunk', data });
  await stream.drained();
  if (!stream.open) throw refusals.closed();
}
