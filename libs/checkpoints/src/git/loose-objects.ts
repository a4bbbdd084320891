// Writes git loose objects directly, so that a file tool can save what it replaces even when git is missing.
import { createHash } from 'node:crypto';
import { join } from 'node:path';
import { deflateSync } from 'node:zlib';
import { replaceFile } from '@belay/home';

const blobHeader = (bytes: Uint8Array): Buffer => Buffer.from(`blob ${bytes.length}\0`);

export const hashBlob = (bytes: Uint8Array): string =>
  createHash('sha1').update(blobHeader(bytes)).update(bytes).digest('hex');

export const EMPTY_FILE: string = hashBlob(new Uint8Array());

export function writeObject(repository: string, bytes: Uint8Array): string {
  const hash = hashBlob(bytes);
  const path = join(repository, 'objects', hash.slice(0, 2), hash.slice(2));
  replaceFile(path, deflateSync(Buffer.concat([blobHeader(bytes), bytes]), { level: 1 }));
  return hash;
}
