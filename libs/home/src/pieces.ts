// Reads a file through one buffer, so that a large one makes no garbage.
import type { FileHandle } from 'node:fs/promises';
import { Garbage } from './garbage.ts';

export { Garbage };

const PIECE_BYTES = 256 * 1024;

/** A piece is overwritten once the next is asked for. The file may end before `end`. */
export async function* piecesOf(
  file: FileHandle,
  start = 0,
  end: number = Number.POSITIVE_INFINITY,
): AsyncGenerator<Uint8Array> {
  const buffer = Buffer.allocUnsafe(Math.max(0, Math.min(PIECE_BYTES, end - start)));
  const garbage = new Garbage();
  for (let position = start; position < end; ) {
    const { bytesRead } = await file.read(buffer, 0, Math.min(buffer.length, end - position), position);
    if (bytesRead === 0) return;
    position += bytesRead;
    garbage.moved(bytesRead);
    yield buffer.subarray(0, bytesRead);
  }
}
