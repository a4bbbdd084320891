// Takes a file into a conversation's attachments folder. It starts no turn.
import { MAX_FILE_BYTES } from '@belay/conversation';
import { Alarm, fileRefusals, uploadMessages } from '@belay/wire';
import type { Sender } from '../files/attachments.ts';
import type { Method } from './method.ts';

/** Hashing, syncing or waiting behind another window can take longer than a window will bear silence. */
const BEAT_MS = 1_000;

export const upload: Method<'upload'> = async ({ engine, visitor, stream }, { conversation, ...wanted }) => {
  const { attachments, options } = engine;
  if (wanted.size > MAX_FILE_BYTES) throw fileRefusals.tooLarge(wanted.name);
  const sender: Sender = {
    async *source(offset) {
      stream.send({ type: 'want', offset });
      for await (const { data } of stream.read(uploadMessages)) yield data;
    },
    probe: () => visitor.probe(),
  };
  const beat: Alarm = new Alarm(options.clock, () => {
    visitor.connection.beat();
    attachments.probeRival(wanted.hash, sender);
    beat.set(BEAT_MS);
  });
  beat.set(BEAT_MS);
  try {
    stream.send({
      type: 'landed',
      path: await attachments.receive(options.store.named(conversation).id, wanted, sender),
    });
  } finally {
    beat.clear();
  }
};
