// Moves a completed upload into a conversation's attachments folder, under a safe and unique name.
import { existsSync, linkSync, renameSync, rmSync, statSync } from 'node:fs';
import { extname, join } from 'node:path';
import { codeOf, makeFolder, syncPath } from '@belay/home';

/** A file name may have 255 bytes. This leaves room for the time, the digest and a counter. */
const NAME_BYTES = 220;
const EXTENSION_BYTES = 20;
const DIGEST_LENGTH = 8;

/** Moves the file or folder at `source`, and returns its new path. */
export function saveAttachment(source: string, folder: string, name: string, hash: string, at: number): string {
  const time = new Date(at).toISOString().replace(/[-:]|\.\d+/g, '');
  const isFolder = statSync(source).isDirectory();
  for (let attempt = 1; ; attempt++) {
    const digest = hash.slice(0, DIGEST_LENGTH) + (attempt > 1 ? `.${attempt}` : '');
    const path = join(makeFolder(folder), `${time}-${digest}-${safeName(name)}`);
    if (isFolder && existsSync(path)) continue;
    try {
      // Unlike a rename, a hard link never replaces an existing file. A folder cannot be linked.
      if (isFolder) renameSync(source, path);
      else linkSync(source, path);
    } catch (error) {
      if (codeOf(error) === 'EEXIST') continue;
      throw error;
    }
    syncPath(folder);
    if (!isFolder) rmSync(source);
    return path;
  }
}

/** Keeps letters of any script. Removes separators and control characters, and shortens the stem of a long name. */
export function safeName(name: string): string {
  const plain =
    name
      .toWellFormed()
      .replace(/[/\\\p{Cc}\p{Zl}\p{Zp}\p{Bidi_Control}]/gu, '')
      .trim() || 'file';
  const extension = Buffer.byteLength(extname(plain)) <= EXTENSION_BYTES ? extname(plain) : '';
  const stem = plain.slice(0, plain.length - extension.length);
  const { read } = new TextEncoder().encodeInto(stem, new Uint8Array(NAME_BYTES - Buffer.byteLength(extension)));
  return stem.slice(0, read) + extension;
}
