// Reads one line of text from a byte stream without consuming the binary frames that follow it.
import type { Readable } from 'node:stream';

const NEWLINE = 10;
/** Large enough for all of a login's environment variables. A longer line is truncated. */
const MAX_LINE_BYTES = 4 * 1024 * 1024;

/** Leaves the stream paused just after the line. Resolves with undefined if the stream ends first. */
export function readLine(stream: Readable): Promise<string | undefined> {
  const parts: Buffer[] = [];
  let length = 0;
  return new Promise((resolve) => {
    const finish = (line?: string): void => {
      stream.pause().off('data', onData).off('end', finish).off('close', onClose);
      resolve(line);
    };
    const onClose = (): void => finish();
    const onData = (chunk: Buffer): void => {
      const end = chunk.indexOf(NEWLINE);
      if (length < MAX_LINE_BYTES) parts.push(end < 0 ? chunk : chunk.subarray(0, end));
      length += chunk.length;
      if (end < 0) return;
      finish(Buffer.concat(parts).toString());
      if (end + 1 < chunk.length) stream.unshift(chunk.subarray(end + 1));
    };
    if (stream.readable) stream.on('data', onData).on('end', finish).on('close', onClose).resume();
    else onClose();
  });
}
