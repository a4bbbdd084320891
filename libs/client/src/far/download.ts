// Fetches one file from the engine, less whatever this device already holds of it, and checks it against its hash.
import {
  type Connection,
  engineMessages,
  type Found,
  farRefusals,
  type Prefix,
  Refusal,
  type Request,
  refusals,
} from '@belay/wire';

/** Where a file goes. It outlasts a connection, so that the next one can go on from what it holds. */
export interface Sink {
  held(): Prefix | undefined;
  /** The bytes will follow from `offset`, which is either 0 or the size of what is held. */
  begin(found: Found, offset: number): void | Promise<void>;
  /** `data` is gone once this has finished. */
  write(data: Uint8Array): void | Promise<void>;
}

export async function download(
  connection: Connection,
  request: Omit<Request<'download'>, 'type' | 'held'>,
  sink: Sink,
): Promise<Found> {
  const held = sink.held();
  const stream = connection.open<Request>({ type: 'download', ...request, held });
  let found: Found | undefined;
  let owed = 0;
  try {
    for await (const message of stream.consume(engineMessages)) {
      if (message.type === 'file' && !found && [0, held?.size].includes(message.offset)) {
        found = message.found;
        owed = Math.min(found.size, request.most ?? found.size) - message.offset;
        await sink.begin(found, message.offset);
      } else if (message.type === 'chunk' && message.data.length <= owed) {
        owed -= message.data.length;
        await sink.write(message.data);
      } else if (message.type === 'whole' && found && owed === 0) {
        if (sink.held()?.hash !== message.hash) throw farRefusals.damaged(request.path);
        return found;
      } else throw refusals.garbled('a file out of order');
    }
    throw refusals.closed();
  } catch (error) {
    stream.end(error instanceof Refusal ? error : refusals.closed());
    throw error;
  }
}
