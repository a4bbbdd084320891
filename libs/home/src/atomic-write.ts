// Atomic file writes. The content goes to a temporary file that is synced and then moved into place, so after a crash
// or power loss the path holds either the old content or all of the new. This file must also run on Node 20.
import * as fs from 'node:fs';
import { dirname, join } from 'node:path';
import { codeOf, diskRefusal } from './errors.ts';
import { makeFolder } from './home.ts';

interface WriteOptions {
  /** The mode for a new file, before the umask. The default is owner-only. */
  readonly mode?: number;
  /** Gives the new file exactly the mode of the file that it replaces, if there is one. */
  readonly keepMode?: boolean;
}

/** Creates missing folders, for the owner only. A symlink at `path` is replaced, not followed. */
export function replaceFile(path: string, data: string | Uint8Array, options: WriteOptions = {}): void {
  writeThenMove(path, data, options, fs.renameSync);
}

/** Leaves an existing file unchanged, so that exactly one of several concurrent writers wins. */
export function createFile(path: string, data: string, options: WriteOptions = {}): void {
  writeThenMove(path, data, options, (tempPath) => unlessExists(() => fs.linkSync(tempPath, path)));
}

/**
 * Replaces `path` with the file that `write` creates at `tempPath`, for content that is streamed or has to be checked
 * first. The folder must exist. If `write` rejects, `path` is unchanged and the error is rethrown as it is.
 */
export async function replaceFileWith(path: string, write: (tempPath: string) => Promise<void>): Promise<void> {
  const tempPath = tempPathBeside(path);
  try {
    await write(tempPath);
    const file = await fs.promises.open(tempPath);
    await file.sync().finally(() => file.close());
    await fs.promises.rename(tempPath, path);
  } finally {
    await fs.promises.rm(tempPath, { force: true });
  }
}

/** Creates an empty, owner-only file. An existing file is never opened, because closing it would release our locks. */
export function ensurePrivateFile(path: string): void {
  unlessExists(() => fs.closeSync(fs.openSync(path, 'wx', 0o600)));
}

/** Flushes a file's content, or a folder's entries, to disk. */
export function syncPath(path: string): void {
  const descriptor = fs.openSync(path, 'r');
  try {
    fs.fsyncSync(descriptor);
  } finally {
    fs.closeSync(descriptor);
  }
}

function writeThenMove(
  path: string,
  data: string | Uint8Array,
  { mode = 0o600, keepMode }: WriteOptions,
  move: (tempPath: string, path: string) => void,
): void {
  const tempPath = tempPathBeside(path);
  try {
    makeFolder(dirname(path));
    const oldMode = keepMode ? fs.statSync(path, { throwIfNoEntry: false })?.mode : undefined;
    try {
      fs.writeFileSync(tempPath, data, { mode: oldMode ?? mode });
      if (oldMode !== undefined) fs.chmodSync(tempPath, oldMode);
      syncPath(tempPath);
      move(tempPath, path);
    } finally {
      fs.rmSync(tempPath, { force: true });
    }
    syncPath(dirname(path));
  } catch (error) {
    throw diskRefusal(path, error);
  }
}

/** The target's own name is left out, because it may already be as long as the file system allows. */
const tempPathBeside = (path: string): string => join(dirname(path), `.belay-writing-${crypto.randomUUID()}`);

function unlessExists(create: () => void): void {
  try {
    create();
  } catch (error) {
    if (codeOf(error) !== 'EEXIST') throw error;
  }
}
