// The image that came with a message. It is sent at every step, so one that had to be shrunk is kept that way.
import { createHash } from 'node:crypto';
import { existsSync, mkdirSync, readFileSync, renameSync, statSync, writeFileSync } from 'node:fs';
import { dirname, join } from 'node:path';
import type { Turn } from '../agent.ts';
import { type Image, readImage, shrink } from './image.ts';

export function attachedImage(
  path: string,
  { folder, signal }: Pick<Turn, 'folder' | 'signal'>,
): Promise<Image | undefined> {
  async function shrinkOnce(): Promise<Buffer> {
    const { size, mtimeMs } = statSync(path);
    const copy = join(folder, 'images', createHash('sha256').update(`${size} ${mtimeMs} ${path}`).digest('hex'));
    if (existsSync(copy)) return readFileSync(copy);
    // An empty copy records that it cannot be shrunk.
    const bytes = await shrink(path, signal).catch(() => Buffer.alloc(0));
    signal.throwIfAborted();
    mkdirSync(dirname(copy), { recursive: true, mode: 0o700 });
    writeFileSync(`${copy}.part`, bytes, { mode: 0o600 });
    renameSync(`${copy}.part`, copy);
    return bytes;
  }
  // The model still has the path, and `read` will tell it what is wrong with the file.
  return readImage(path, signal, shrinkOnce).catch(() => undefined);
}
