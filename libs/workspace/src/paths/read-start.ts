// Reads the start of a file, whatever its size.
import { closeSync, openSync, readSync } from 'node:fs';

export function readStart(path: string, bytes: number): Buffer {
  const head = Buffer.alloc(bytes);
  const file = openSync(path, 'r');
  try {
    return head.subarray(0, readSync(file, head, 0, bytes, 0));
  } finally {
    closeSync(file);
  }
}
