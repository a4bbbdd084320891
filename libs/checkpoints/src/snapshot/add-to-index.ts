// Has git read files of the workspace into a snapshot repository and one of its indexes.
import type { FileName } from '../files/file-name.ts';
import type { Git } from '../git/git.ts';
import { inBatches } from '../time-slice.ts';

/** More new files than this are written as packs, which is several times faster and smaller than loose objects. */
const PACK_THRESHOLD = 500;
/** Git compares each file with every one before it in the same pack, so a pack's time grows with the square of this. */
const FILES_PER_PACK = 10_000;
/** Git's batched fsync fails on a pack whose first file is empty or a symlink. */
const PACK_CONFIG = ['core.bigFileThreshold=1', 'core.fsyncMethod=fsync', 'pack.compression=1'];
/** Without this, glibc returns zlib's buffers to the kernel after every file, which can double git's time. */
const KEEP_MEMORY = { MALLOC_TOP_PAD_: String(4 * 2 ** 20) };

export async function addToIndex(git: Git, names: readonly FileName[]): Promise<void> {
  const isPacked = names.length > PACK_THRESHOLD && (await canPack(git));
  const adding = git.with({ config: isPacked ? PACK_CONFIG : [], env: KEEP_MEMORY });
  for (const batch of inBatches(names.toSorted(), FILES_PER_PACK))
    await adding.run(['update-index', '--add', '--remove', '--replace', '-z', '--stdin'], batch);
}

/** Before version 2.37, git would write a separate pack for each file. */
async function canPack(git: Git): Promise<boolean> {
  return (await git.run(['version'])).localeCompare('git version 2.37', 'en', { numeric: true }) >= 0;
}
