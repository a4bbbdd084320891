// Tells an image by its content, and loads it at a size that every provider takes.
import { once } from 'node:events';
import { createReadStream, readFileSync, statSync } from 'node:fs';
import { Readable } from 'node:stream';
import { buffer } from 'node:stream/consumers';
import { pipeline } from 'node:stream/promises';
import { readStart } from '@belay/workspace';
import { startProcess } from '@belay/workspace/processes';
import { imageMeta } from 'image-meta';
import { ToolFailure } from '../tools/tool.ts';

export interface Image {
  readonly type: string;
  readonly base64: string;
}

/** The formats that providers take, by the hex of their first bytes. */
const SIGNATURES: Readonly<Record<string, RegExp>> = {
  'image/png': /^89504e470d0a1a0a/,
  'image/jpeg': /^ffd8ff/,
  'image/gif': /^474946383[79]61/,
  'image/webp': /^52494646.{8}57454250/,
};
const SIGNATURE_BYTES = 12;
/** Providers take 5 MB of base64 and 8,000 pixels. These leave room for several images in one request. */
const MAX_BYTES = 1_500_000;
const MAX_PIXELS_A_SIDE = 8000;
const MAX_SOURCE_BYTES = 64 * 2 ** 20;
const SHRINK_MS = 60_000;

/** Undefined if it is not an image. Rejects if it is one that cannot be shown. */
export async function readImage(path: string, signal: AbortSignal, shrinker = shrink): Promise<Image | undefined> {
  const stats = statSync(path);
  if (!stats.isFile() || !typeOf(readStart(path, SIGNATURE_BYTES))) return undefined;
  if (stats.size > MAX_SOURCE_BYTES) throw new ToolFailure(`${path} is an image over 64 MiB: read a smaller copy.`);
  const whole = stats.size <= MAX_BYTES && readFileSync(path);
  return encoded(whole && fits(whole, path) ? whole : await shrinker(path, signal));
}

/** As `readImage`, for bytes that `name` stands for. */
export async function imageOf(bytes: Buffer, name: string, signal: AbortSignal): Promise<Image | undefined> {
  if (!typeOf(bytes)) return undefined;
  return encoded(fits(bytes, name) ? bytes : await shrink(name, signal, Readable.from([bytes])));
}

/** The file `name`, or `source`. In a process of its own, because a decoded photo is larger than the engine. */
export async function shrink(name: string, signal: AbortSignal, source?: Readable): Promise<Buffer> {
  const { SHRINKER } = await import('./shrinker.ts');
  const script = `import(${JSON.stringify(SHRINKER)}).then((shrinker) => shrinker.main())`;
  const args = [process.versions.deno ? 'eval' : '-e', script];
  const limit = AbortSignal.any([signal, AbortSignal.timeout(SHRINK_MS)]);
  const child = startProcess({ program: process.execPath, args, env: {} }, { signal: limit });
  child.stderr.resume();
  // If either end fails, so does the process.
  pipeline(source ?? createReadStream(name), child.stdin).catch(() => {});
  const [bytes, [status]] = await Promise.all([buffer(child.stdout), once(child, 'close')]).catch(
    () => [undefined, [1]] as const,
  );
  if (bytes && status === 0) return bytes;
  throw new ToolFailure(`${name} is a damaged image, or has too many pixels: read a smaller copy.`);
}

function encoded(bytes: Buffer): Image | undefined {
  const type = typeOf(bytes);
  return type === undefined ? undefined : { type, base64: bytes.toString('base64') };
}

function typeOf(bytes: Buffer): string | undefined {
  const head = bytes.toString('hex', 0, SIGNATURE_BYTES);
  return Object.entries(SIGNATURES).find(([, signature]) => signature.test(head))?.[0];
}

function fits(bytes: Buffer, name: string): boolean {
  try {
    const { width = 0, height = 0 } = imageMeta(bytes);
    return bytes.length <= MAX_BYTES && Math.max(width, height) <= MAX_PIXELS_A_SIDE;
  } catch {
    throw new ToolFailure(`${name} is a damaged image.`);
  }
}
