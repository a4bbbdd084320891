// Owner-only files that are whole or absent, whenever the power goes.
import { randomUUID } from 'node:crypto';
import {
  closeSync,
  fsyncSync,
  linkSync,
  mkdirSync,
  openSync,
  readFileSync,
  renameSync,
  rmSync,
  writeFileSync,
} from 'node:fs';
import { dirname } from 'node:path';
import { codeOf, diskRefusal } from './errors.ts';

export function replaceFile(path: string, text: string | Uint8Array): void {
  publish(path, text, renameSync);
}

/** Leaves an existing file as it is, so that of racing writers exactly one wins. */
export function createFile(path: string, text: string): void {
  publish(path, text, (draft) => {
    try {
      linkSync(draft, path);
    } catch (error) {
      if (codeOf(error) !== 'EEXIST') throw error;
    }
  });
}

/** Makes an empty file if there is none. It never opens one that exists: closing that would drop our locks on it. */
export function touchPrivately(path: string): void {
  try {
    closeSync(openSync(path, 'wx', 0o600));
  } catch (error) {
    if (codeOf(error) !== 'EEXIST') throw error;
  }
}

/** Undefined when the file is missing, or is not what the schema says. */
export function readRecord<T>(path: string, schema: { parse(value: unknown): T }): T | undefined {
  try {
    return schema.parse(JSON.parse(readFileSync(path, 'utf8')));
  } catch {
    return undefined;
  }
}

export const writeRecord = (path: string, value: unknown): void =>
  replaceFile(path, `${JSON.stringify(value, null, 2)}\n`);

function publish(path: string, text: string | Uint8Array, move: (draft: string, path: string) => void): void {
  const draft = `${path}.${randomUUID()}.tmp`;
  try {
    mkdirSync(dirname(path), { recursive: true, mode: 0o700 });
    try {
      writeFileSync(draft, text, { mode: 0o600 });
      syncPath(draft);
      move(draft, path);
    } finally {
      rmSync(draft, { force: true });
    }
    syncPath(dirname(path));
  } catch (error) {
    throw diskRefusal(path, error);
  }
}

/** A file's contents, or a folder's names, reach the disk. */
export function syncPath(path: string): void {
  const descriptor = openSync(path, 'r');
  try {
    fsyncSync(descriptor);
  } finally {
    closeSync(descriptor);
  }
}
