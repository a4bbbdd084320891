// Receives a file into a conversation's attachments folder. The message that it belongs to is sent separately.
import { MAX_FILE_BYTES } from '@belay/conversation';
import { fileRefusals, uploadMessages } from '@belay/wire';
import type { Uploader } from '../../files/attachments.ts';
import { assertNotMoved } from '../assert-not-moved.ts';
import type { StreamHandler } from '../handler.ts';

export const uploadAttachment: StreamHandler<'upload', 'store' | 'attachments'> = async (context, request) => {
  const { store, attachments, caller, stream } = context;
  if (request.size > MAX_FILE_BYTES) throw fileRefusals.tooLarge(request.name);
  assertNotMoved(context, request.conversation);
  const uploader: Uploader = {
    async *read(offset): AsyncGenerator<Uint8Array> {
      stream.send({ type: 'want', offset });
      for await (const { data } of stream.consume(uploadMessages)) yield data;
    },
    probe: () => caller.probe(),
  };
  const path = await caller.withHeartbeat(
    () => attachments.receive(store.getByPrefix(request.conversation).id, request, uploader),
    () => attachments.probeCurrentUploader(request.hash, uploader),
  );
  stream.send({ type: 'landed', path });
};
