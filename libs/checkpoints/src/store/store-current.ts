// Reads many files from the disk, and puts those that a merge may need in the snapshot repository.
import type { Version } from '../files/change.ts';
import type { FileName } from '../files/file-name.ts';
import { createCurrentReader } from '../files/read-current.ts';
import { timeSlice } from '../time-slice.ts';
import type { WorkspaceContext } from './workspace-queue.ts';

/** Maps a name to undefined if nothing has that name, and leaves out one that cannot be examined. */
export async function storeCurrent(
  { repo, signal }: Pick<WorkspaceContext, 'repo' | 'signal'>,
  folder: string,
  names: Iterable<FileName>,
  shouldStore: (name: FileName, version: Version) => boolean,
): Promise<Map<FileName, Version | undefined>> {
  const versions = new Map<FileName, Version | undefined>();
  async function* readAll(): AsyncGenerator<Buffer> {
    const readCurrent = createCurrentReader(folder);
    for await (const name of timeSlice(names, signal)) {
      const current = readCurrent(name);
      if (current) versions.set(name, current.version);
      if (current?.bytes && current.version && shouldStore(name, current.version)) yield current.bytes;
    }
  }
  await repo.putAll(readAll());
  return versions;
}
