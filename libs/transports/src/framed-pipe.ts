// A pipe over a byte stream. Each frame is sent with a two-byte length prefix.
import type { Readable, Writable } from 'node:stream';
import { MAX_FRAME_BYTES, type Pipe, type PipeListener, type Refusal, refusals } from '@belay/wire';

const LENGTH_BYTES = 2;
/** Flow control keeps the write buffer well under this limit, unless the peer breaks the protocol. */
const MAX_WRITE_BUFFER_BYTES = 32 * 1024 * 1024;
const CLOSE_TIMEOUT_MS = 5_000;

export function framedPipe(input: Readable, output: Writable, listener: PipeListener): Pipe {
  let open = true;
  let unread: Buffer = Buffer.alloc(0);
  let why: Refusal = refusals.lost();
  const fail = (cause: string): void => {
    why = refusals.garbled(cause);
    input.destroy();
  };

  input.on('data', (chunk: Buffer) => {
    unread = unread.length > 0 ? Buffer.concat([unread, chunk]) : chunk;
    while (open && !input.destroyed && unread.length >= LENGTH_BYTES) {
      const end = LENGTH_BYTES + unread.readUInt16BE();
      if (end > LENGTH_BYTES + MAX_FRAME_BYTES) return fail('an oversized frame');
      if (end > unread.length) break;
      const frame = unread.subarray(LENGTH_BYTES, end);
      unread = unread.subarray(end);
      listener.frame(frame);
    }
  });
  // Errors are ignored because each one is followed by a `close` event.
  for (const stream of [input, output]) stream.on('error', () => {});
  input.on('close', () => {
    if (open) listener.ended(why);
    open = false;
  });
  input.resume();

  return {
    send(frame: Uint8Array): void {
      if (!open) return;
      if (output.writableLength > MAX_WRITE_BUFFER_BYTES) fail('too much unread data');
      if (!output.writableCorked) {
        output.cork();
        process.nextTick(() => output.uncork());
      }
      output.write(encodeFrameLength(frame));
      output.write(frame);
    },
    close(): void {
      open = false;
      output.end(() => input.destroy());
      setTimeout(() => input.destroy(), CLOSE_TIMEOUT_MS).unref();
    },
  };
}

/** Encodes the length prefix that is sent before a frame. */
export function encodeFrameLength(frame: Uint8Array): Buffer {
  const length = Buffer.allocUnsafe(LENGTH_BYTES);
  length.writeUInt16BE(frame.length);
  return length;
}
