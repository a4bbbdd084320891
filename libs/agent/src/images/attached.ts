// Loads an image attached to a message. It is sent at every step, so a shrunk copy is cached on disk.

import { createHash } from 'node:crypto';
import { existsSync, readFileSync, statSync } from 'node:fs';
import { join } from 'node:path';
import { replaceFile } from '@belay/home';
import type { Turn } from '../agent.ts';
import { type Image, readImage, shrink } from './image.ts';

export function loadAttachedImage(
  path: string,
  { folder, signal }: Pick<Turn, 'folder' | 'signal'>,
): Promise<Image | undefined> {
  async function shrinkOnce(): Promise<Buffer> {
    const { size, mtimeMs } = statSync(path);
    const copy = join(folder, 'images', createHash('sha256').update(`${size} ${mtimeMs} ${path}`).digest('hex'));
    if (existsSync(copy)) return readFileSync(copy);
    // An empty copy records that the image cannot be shrunk.
    const bytes = await shrink(path, signal).catch(() => Buffer.alloc(0));
    signal.throwIfAborted();
    replaceFile(copy, bytes);
    return bytes;
  }
  // On failure the model still has the path, and the `read` tool will tell it what is wrong with the file.
  return readImage(path, signal, shrinkOnce).catch(() => undefined);
}
