// Takes a file into a conversation's attachments folder. It starts no turn.
import { MAX_FILE_BYTES } from '@belay/conversation';
import { fileRefusals, uploadMessages } from '@belay/wire';
import type { Sender } from '../files/attachments.ts';
import { beating } from './beating.ts';
import type { Method } from './method.ts';

export const upload: Method<'upload'> = async (call, { conversation, ...wanted }) => {
  const { engine, visitor, stream } = call;
  const { attachments, options } = engine;
  if (wanted.size > MAX_FILE_BYTES) throw fileRefusals.tooLarge(wanted.name);
  const sender: Sender = {
    async *source(offset): AsyncGenerator<Uint8Array> {
      stream.send({ type: 'want', offset });
      for await (const { data } of stream.consume(uploadMessages)) yield data;
    },
    probe: () => visitor.probe(),
  };
  const path = await beating(
    call,
    () => attachments.receive(options.store.named(conversation).id, wanted, sender),
    () => attachments.probeRival(wanted.hash, sender),
  );
  stream.send({ type: 'landed', path });
};
