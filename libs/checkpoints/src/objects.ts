// Writes git loose objects directly, so that a file tool can save what it replaces even when git is missing.
import { createHash } from 'node:crypto';
import { join } from 'node:path';
import { deflateSync } from 'node:zlib';
import { replaceFile } from '@belay/home';

const headerOf = (bytes: Uint8Array): Buffer => Buffer.from(`blob ${bytes.length}\0`);

export const hashOf = (bytes: Uint8Array): string =>
  createHash('sha1').update(headerOf(bytes)).update(bytes).digest('hex');

export const EMPTY_FILE: string = hashOf(new Uint8Array());

export function writeObject(repository: string, bytes: Uint8Array): string {
  const hash = hashOf(bytes);
  const path = join(repository, 'objects', hash.slice(0, 2), hash.slice(2));
  replaceFile(path, deflateSync(Buffer.concat([headerOf(bytes), bytes]), { level: 1 }));
  return hash;
}
