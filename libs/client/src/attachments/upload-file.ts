// Uploads one file to the engine, resuming from the offset that the engine asks for.
import type { Captured } from '@belay/conversation';
import { type Connection, engineMessages, Refusal, type Request, refusals, type UploadMessage } from '@belay/wire';

export interface Upload {
  readonly conversation: string;
  readonly file: Omit<Captured, 'copy'>;
  read(offset: number): AsyncIterable<Uint8Array>;
  /** Called with the number of bytes sent so far. Returning false cancels the upload. */
  progress(sent: number): boolean;
}

/** Resolves with the file's path on the engine. An error from `read` is rethrown unchanged. */
export async function upload(connection: Connection, { conversation, file, read, progress }: Upload): Promise<string> {
  const { name, size, hash, folder } = file;
  const stream = connection.open<Request | UploadMessage>({ type: 'upload', conversation, name, size, hash, folder });
  stream.markBulk();
  try {
    for await (const message of stream.read(engineMessages)) {
      if (message.type === 'landed') return message.path;
      if (message.type !== 'want') continue;
      let sent = message.offset;
      for await (const data of read(sent)) {
        if (!progress(sent)) throw refusals.closed();
        if (!stream.open) break;
        stream.send({ type: 'chunk', data });
        sent += data.length;
        await stream.drained();
      }
      if (stream.open && sent !== size) throw new Error(`${name} has changed size since it was copied`);
      progress(sent);
    }
    throw refusals.closed();
  } catch (error) {
    stream.end(error instanceof Refusal ? error : refusals.closed());
    throw error;
  }
}
