// Owner-only files that are whole or absent, whenever the power goes.
import { randomUUID } from 'node:crypto';
import { closeSync, fsyncSync, linkSync, mkdirSync, openSync, renameSync, rmSync, writeFileSync } from 'node:fs';
import { dirname } from 'node:path';
import { messageOf, relayRefusals } from '@belay/wire';

export const errorCode = (error: unknown): string => (error as NodeJS.ErrnoException).code ?? messageOf(error);

export function replaceFile(path: string, text: string): void {
  publish(path, text, renameSync);
}

/** Leaves an existing file as it is, so that of racing writers exactly one wins. */
export function createFile(path: string, text: string): void {
  publish(path, text, (draft) => {
    try {
      linkSync(draft, path);
    } catch (error) {
      if (errorCode(error) !== 'EEXIST') throw error;
    }
  });
}

function publish(path: string, text: string, move: (draft: string, path: string) => void): void {
  const draft = `${path}.${randomUUID()}.tmp`;
  try {
    mkdirSync(dirname(path), { recursive: true, mode: 0o700 });
    try {
      writeFileSync(draft, text, { mode: 0o600 });
      sync(draft, 'r+');
      move(draft, path);
    } finally {
      rmSync(draft, { force: true });
    }
    // Windows cannot open a folder.
    if (process.platform !== 'win32') sync(dirname(path), 'r');
  } catch (error) {
    throw relayRefusals.notWritten(path, errorCode(error));
  }
}

function sync(path: string, flags: string): void {
  const descriptor = openSync(path, flags);
  try {
    fsyncSync(descriptor);
  } finally {
    closeSync(descriptor);
  }
}
