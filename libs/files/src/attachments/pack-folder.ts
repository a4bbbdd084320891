// Streams the listed entries of a folder as a tar archive.
import { constants, promises as fs } from 'node:fs';
import { readChunks } from '@belay/home';
import { folderRefusals, Refusal } from '@belay/wire';
import { createTarPacker, type TarPackController } from 'modern-tar';
import type { FolderEntry } from './list-folder.ts';
import { unreadableRefusal } from './pick-files.ts';

/** With a fixed time, an unchanged folder has the same hash, and so is uploaded only once. */
const mtime = new Date('2000-01-01');
/** A file may have become a link or a FIFO since it was listed. */
const OPEN_FLAGS = constants.O_RDONLY | constants.O_NOFOLLOW | constants.O_NONBLOCK;

export async function* packFolder(entries: readonly FolderEntry[]): AsyncGenerator<Uint8Array> {
  const { readable, controller } = createTarPacker();
  addEntries(controller, entries).catch((error: unknown) => controller.error(error));
  yield* readable;
}

async function addEntries(archive: TarPackController, entries: readonly FolderEntry[]): Promise<void> {
  for (const { path, name, target } of entries) {
    try {
      if (target === undefined) await addFile(archive, path, name);
      else await archive.add({ type: 'symlink', name, linkname: target, size: 0, mtime }).close();
    } catch (error) {
      throw error instanceof Refusal ? error : unreadableRefusal(path, error);
    }
  }
  archive.finalize();
}

async function addFile(archive: TarPackController, path: string, name: string): Promise<void> {
  const file = await fs.open(path, OPEN_FLAGS);
  try {
    const stats = await file.stat();
    if (!stats.isFile()) throw folderRefusals.changed(path);
    const body = archive.add({ name, size: stats.size, mode: stats.mode & 0o777, mtime }).getWriter();
    let written = 0;
    for await (const chunk of readChunks(file, 0, stats.size)) {
      // The archive queues the chunk, while `readChunks` reuses its buffer.
      await body.write(new Uint8Array(chunk));
      written += chunk.length;
    }
    if (written < stats.size) throw folderRefusals.changed(path);
    await body.close();
  } finally {
    await file.close();
  }
}
