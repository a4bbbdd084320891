// Both ends of collection: an engine offers a device the notes that are waiting for it, and the device returns
// receipts.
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
  let onOffer: string | undefined;
  let caughtUp = false;

  function offerNext(): void {
    if (onOffer || isRevoked()) return;
    onOffer = outbox.undelivered(device, declined.size + 1).find((id) => !declined.has(id));
    if (onOffer) stream.send(toNoteMessage(outbox.get(onOffer)));
    else if (!caughtUp) stream.send({ type: 'collected' });
    caughtUp ||= !onOffer;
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
      if (!onOffer) throw refusals.garbled('an answer to no note');
      try {
        if (answer.type === 'declined') throw new Error(answer.sentence);
        outbox.recordReceipt(outbox.get(onOffer), answer);
      } catch (error) {
        declined.add(onOffer);
        outbox.recordFailures([[onOffer, messageOf(error)]]);
      }
      onOffer = undefined;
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
  const source = { route, proof: route.kind === 'ssh' ? 'ssh destination' : 'paired machine' };
  const stream = connection.open<Request | Answer>({ type: 'collect' });
  let trouble: unknown;

  async function follow(): Promise<void> {
    for await (const message of stream.read(noteMessages)) {
      if (message.type === 'collected' && trouble) reject(trouble);
      if (message.type === 'collected') resolve();
      if (message.type !== 'note') continue;
      try {
        stream.send({ type: 'receipt', ...inbox.take(message, source) });
      } catch (error) {
        trouble ??= error;
        stream.send({ type: 'declined', sentence: messageOf(error) });
      }
    }
    throw refusals.closed();
  }

  follow().catch(reject);
  return promise;
}
