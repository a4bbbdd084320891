// Puts a file tool's bytes on the disk.
import type { Stats } from 'node:fs';
import { mkdir, open, rename, rm, stat, writeFile } from 'node:fs/promises';
import { dirname, join } from 'node:path';
import { contains } from '@belay/workspace';

/** Resolves with what the model should be told besides, or with no text. */
export async function saveFile(
  path: string,
  before: Buffer | undefined,
  after: Buffer,
  workspace: string,
): Promise<string> {
  if (!before) {
    // Rejects if the workspace has been moved, which `mkdir` would make again.
    if (contains(workspace, path)) await stat(workspace);
    await mkdir(dirname(path), { recursive: true });
    await writeFile(path, after, { flag: 'wx' });
    return '';
  }
  const stats = await stat(path);
  if (stats.nlink === 1) await overwrite(path, before.length, after);
  else await replace(path, stats, after);
  return stats.nlink === 1 ? '' : ' It was a hard link, and is now a file of its own: its other names are unchanged.';
}

/** In place, which keeps mode, owner and attributes. The file grows first, so a full disk leaves it as it was. */
async function overwrite(path: string, oldLength: number, bytes: Buffer): Promise<void> {
  const file = await open(path, 'r+');
  try {
    await writeFile(path, bytes.subarray(oldLength), { flag: 'a' }).catch(async (error: unknown) => {
      await file.truncate(oldLength);
      throw error;
    });
    await file.writeFile(bytes);
    await file.truncate(bytes.length);
  } finally {
    await file.close();
  }
}

/** With a new file, since the old one's other names may be anywhere, as in a package manager's store. */
async function replace(path: string, { mode, uid, gid }: Stats, bytes: Buffer): Promise<void> {
  // Rejects for a file that may not be written.
  await (await open(path, 'r+')).close();
  const draft = join(dirname(path), `.belay-writing-${crypto.randomUUID().slice(0, 8)}`);
  const file = await open(draft, 'wx', 0o600);
  try {
    await file.writeFile(bytes);
    // Only root can give a file away.
    await file.chown(uid, gid).catch(() => {});
    await file.chmod(mode & 0o777);
    await file.sync();
    await rename(draft, path);
  } finally {
    await file.close();
    await rm(draft, { force: true });
  }
}
