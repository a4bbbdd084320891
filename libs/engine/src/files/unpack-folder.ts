// Unpacks the archive of an uploaded folder. Nothing in the archive is trusted.
import { createReadStream } from 'node:fs';
import { mkdir, open, symlink, writeFile } from 'node:fs/promises';
import { dirname, join } from 'node:path';
import { Readable } from 'node:stream';
import { causeOf, codeOf } from '@belay/home';
import { folderRefusals, Refusal } from '@belay/wire';
import { FolderTally, isPlainPath } from '@belay/workspace';
import { createTarDecoder } from 'modern-tar';

/** These come from names that clash or that the file system rejects, so another attempt would fail too. */
const NAME_ERRORS: readonly unknown[] = ['EEXIST', 'EISDIR', 'ENOTDIR', 'ENAMETOOLONG', 'EILSEQ', 'EINVAL'];
const SYNCS_AT_ONCE = 32;

/** Creates `folder` and syncs it to disk. After a failure, the caller must delete what is there. */
export async function unpackFolder(archive: string, folder: string, name: string): Promise<void> {
  const source = createReadStream(archive);
  try {
    await syncAll(await writeEntries(Readable.toWeb(source) as ReadableStream<Uint8Array>, folder, name));
  } catch (error) {
    const isDiskError = codeOf(error) !== undefined && !NAME_ERRORS.includes(codeOf(error));
    throw error instanceof Refusal || isDiskError ? error : folderRefusals.notUnpacked(name, causeOf(error));
  } finally {
    source.destroy();
  }
}

/** Resolves with the paths of the files and folders that it wrote. */
async function writeEntries(archive: ReadableStream<Uint8Array>, folder: string, name: string): Promise<string[]> {
  const tally = new FolderTally(name);
  const files: string[] = [];
  const links: { readonly path: string; readonly target: string }[] = [];
  for await (const { header, body } of archive.pipeThrough(createTarDecoder({ strict: true }))) {
    const { type, size, mode = 0, linkname: target = '' } = header;
    if (!isPlainPath(header.name)) throw new Error('an entry leads out of it or into .git');
    if (type !== 'file' && type !== 'symlink') throw new Error('an entry is neither a file nor a symbolic link');
    if (type === 'symlink' && !staysInside(header.name, target)) throw new Error('a link leads out of it or into .git');
    tally.add(header.name, size);
    const path = join(folder, header.name);
    await mkdir(dirname(path), { recursive: true, mode: 0o700 });
    if (type === 'symlink') links.push({ path, target });
    else {
      await writeFile(path, body, { flag: 'wx', mode: 0o644 | (mode & 0o111) });
      files.push(path);
    }
  }
  if (tally.isEmpty) throw folderRefusals.empty(name);
  // Links come after every file and folder, so that nothing is written through one.
  for (const { path, target } of links) await symlink(target, path);
  return [...files, ...[...tally.subfolders].map((subfolder) => join(folder, subfolder)), folder];
}

/**
 * A target may climb the real folders above its link, and must then only descend. A later `..` could follow another
 * link, and so climb further than its text suggests.
 */
function staysInside(link: string, target: string): boolean {
  const parts = target.split('/');
  const climbs = parts.lastIndexOf('..') + 1;
  if (climbs >= link.split('/').length || parts.slice(0, climbs).some((part) => part !== '..')) return false;
  return target === '.' || parts.slice(climbs).every(isPlainPath);
}

async function syncAll(paths: readonly string[]): Promise<void> {
  const sync = async (path: string): Promise<void> => {
    const file = await open(path);
    await file.sync().finally(() => file.close());
  };
  for (let at = 0; at < paths.length; at += SYNCS_AT_ONCE) {
    await Promise.all(paths.slice(at, at + SYNCS_AT_ONCE).map(sync));
  }
}
