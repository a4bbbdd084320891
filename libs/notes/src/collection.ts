// Both ends of collection: an engine offers a device the notes that wait for it, and the device returns receipts.
import {
  type Connection,
  collectorMessages,
  type EngineMessage,
  messageOf,
  noteMessages,
  type Request,
  refusals,
  type Stream,
} from '@belay/wire';
import { type Route, toNoteMessage } from './note.ts';
import type { NoteStore } from './store/store.ts';

type Answer = EngineMessage<'receipt'> | { readonly type: 'declined'; readonly sentence: string };

/** The engine's end. It runs until the stream ends, and sends nothing while no note is waiting for the device. */
export async function offerNotes(
  store: NoteStore,
  device: Route,
  stream: Stream<EngineMessage>,
  isRevoked: () => boolean,
): Promise<void> {
  const { outbox } = store;
  /** Notes that the device declined. They are offered again on its next connection. */
  const declined = new Set<string>();
  let offeredId: string | undefined;
  let caughtUp = false;

  function offerNext(): void {
    if (offeredId || isRevoked()) return;
    offeredId = outbox.undelivered(device, declined.size + 1).find((id) => !declined.has(id));
    if (offeredId) stream.send(toNoteMessage(outbox.get(offeredId)));
    else if (!caughtUp) stream.send({ type: 'collected' });
    caughtUp ||= !offeredId;
  }

  const stop = store.watch(() => {
    try {
      offerNext();
    } catch (error) {
      stream.end(refusals.internal(messageOf(error)));
    }
  });
  try {
    offerNext();
    for await (const answer of stream.read(collectorMessages)) {
      if (!offeredId) throw refusals.garbled('a receipt for a note that was not offered');
      try {
        if (answer.type === 'declined') throw new Error(answer.sentence);
        outbox.recordReceipt(outbox.get(offeredId), answer);
      } catch (error) {
        declined.add(offeredId);
        outbox.recordFailures([[offeredId, messageOf(error)]]);
      }
      offeredId = undefined;
      offerNext();
    }
  } finally {
    stop();
  }
}

/**
 * The device's end. Resolves when every waiting note is stored, and rejects if any could not be stored. In both cases
 * it keeps receiving new notes until the connection closes.
 */
export function collectNotes({ inbox }: NoteStore, route: Route, connection: Connection): Promise<void> {
  const { promise, resolve, reject } = Promise.withResolvers<void>();
  const sender = { route, proof: route.kind === 'ssh' ? 'ssh destination' : 'paired machine' };
  const stream = connection.open<Request | Answer>({ type: 'collect' });
  let firstError: unknown;

  async function receiveNotes(): Promise<void> {
    for await (const message of stream.read(noteMessages)) {
      if (message.type === 'collected' && firstError) reject(firstError);
      if (message.type === 'collected') resolve();
      if (message.type !== 'note') continue;
      try {
        stream.send({ type: 'receipt', ...inbox.take(message, sender) });
      } catch (error) {
        firstError ??= error;
        stream.send({ type: 'declined', sentence: messageOf(error) });
      }
    }
    throw refusals.closed();
  }

  receiveNotes().catch(reject);
  return promise;
}
