// Tells an image by its content, and loads it if every provider would take it.
import { closeSync, openSync, readFileSync, readSync, statSync } from 'node:fs';
import { imageMeta } from 'image-meta';
import { ToolFailure } from './tools/tool.ts';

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
/** 5 MB as base64. */
const MAX_BYTES = 3_750_000;
const MAX_PIXELS_A_SIDE = 8000;

/** Undefined if it is not an image. Throws if it is one that cannot be shown. */
export function readImage(path: string): Image | undefined {
  const stats = statSync(path);
  if (!stats.isFile() || !typeOf(headOf(path))) return undefined;
  if (stats.size > MAX_BYTES) throw tooLarge(path);
  return imageOf(readFileSync(path), path);
}

/** As `readImage`, for bytes that `name` stands for. */
export function imageOf(bytes: Buffer, name: string): Image | undefined {
  const type = typeOf(bytes);
  if (!type) return undefined;
  if (bytes.length > MAX_BYTES || longerSide(bytes, name) > MAX_PIXELS_A_SIDE) throw tooLarge(name);
  return { type, base64: bytes.toString('base64') };
}

function tooLarge(name: string): ToolFailure {
  return new ToolFailure(
    `${name} is an image over 3.75 MB or ${MAX_PIXELS_A_SIDE} pixels a side: read a smaller copy.`,
  );
}

function typeOf(bytes: Buffer): string | undefined {
  const head = bytes.toString('hex', 0, SIGNATURE_BYTES);
  return Object.entries(SIGNATURES).find(([, signature]) => signature.test(head))?.[0];
}

function headOf(path: string): Buffer {
  const head = Buffer.alloc(SIGNATURE_BYTES);
  const file = openSync(path, 'r');
  try {
    readSync(file, head, 0, head.length, 0);
  } finally {
    closeSync(file);
  }
  return head;
}

function longerSide(bytes: Uint8Array, path: string): number {
  try {
    const { width = 0, height = 0 } = imageMeta(bytes);
    return Math.max(width, height);
  } catch {
    throw new ToolFailure(`${path} is a damaged image.`);
  }
}
