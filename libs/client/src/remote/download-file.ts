// Downloads one file from the engine, resuming from what the device already has, and verifies its hash.
import {
  type Connection,
  engineMessages,
  type Found,
  type Prefix,
  Refusal,
  type Request,
  refusals,
  remoteFileRefusals,
} from '@belay/wire';

/** The destination of a download. It outlives a connection, so that the next connection can resume. */
export interface Sink {
  downloadedPrefix(): Prefix | undefined;
  /** The bytes will follow from `offset`, which is either 0 or the size that `held` returned. */
  begin(found: Found, offset: number): void | Promise<void>;
  /** The buffer of `data` may be reused once this has finished. */
  write(data: Uint8Array): void | Promise<void>;
}

export async function download(
  connection: Connection,
  request: Omit<Request<'download'>, 'type' | 'held'>,
  sink: Sink,
): Promise<Found> {
  const held = sink.downloadedPrefix();
  const stream = connection.open<Request>({ type: 'download', ...request, held });
  let found: Found | undefined;
  let remaining = 0;
  try {
    for await (const message of stream.consume(engineMessages)) {
      if (message.type === 'file' && !found && [0, held?.size].includes(message.offset)) {
        found = message.found;
        remaining = Math.min(found.size, request.most ?? found.size) - message.offset;
        await sink.begin(found, message.offset);
      } else if (message.type === 'chunk' && message.data.length <= remaining) {
        remaining -= message.data.length;
        await sink.write(message.data);
      } else if (message.type === 'whole' && found && remaining === 0) {
        if (sink.downloadedPrefix()?.hash !== message.hash) throw remoteFileRefusals.damaged(request.path);
        return found;
      } else throw refusals.garbled('a file out of order');
    }
    throw refusals.closed();
  } catch (error) {
    stream.end(error instanceof Refusal ? error : refusals.closed());
    throw error;
  }
}
