// Carries a plan out. At every moment each file is whole: either as it was, or as it is to be.
import { createReadStream, type Stats } from 'node:fs';
import { chmod, open, readdir, readFile, rename, rm, rmdir, symlink, unlink, writeFile } from 'node:fs/promises';
import { join } from 'node:path';
import { blobOf, type Change, EXECUTABLE, fileOf, inOrder, isFolder, LINK, type Version } from './change.ts';
import { withExecute } from './file-index.ts';
import { foldersOf, makeFoldersFor, type Name, pathOf, statOf } from './names.ts';
import type { Site } from './sites.ts';

/** One that a crash leaves behind is a new file like any other, which the next restore deletes. */
const DRAFT = '.belay-restoring';

export function apply({ workspace, shadow }: Site, changes: readonly Change[]): Promise<void> {
  const outermostFirst = inOrder(changes);
  const innermostFirst = outermostFirst.toReversed();
  const hashes = changes.flatMap(({ to }) => blobOf(to) ?? []);
  // Everything is read out of the shadow before the workspace is touched.
  return shadow.unpack(hashes, async (unpacked) => {
    // The turn may have closed a folder to writing.
    for (const { name, from } of outermostFirst) {
      const permissions = isFolder(from) ? from?.permissions : undefined;
      if (permissions !== undefined && ~permissions & 0o700) await chmod(pathOf(workspace, name), permissions | 0o700);
    }
    for (const { name, from, to } of innermostFirst) {
      if (fileOf(from) && !fileOf(to)) await unlink(pathOf(workspace, name));
      if (isFolder(from) && !isFolder(to)) await removeEmpty(workspace, name);
    }
    for (const { name, to } of outermostFirst) {
      if (to && isFolder(to)) await makeFolder(workspace, name, to);
      else if (to) await put(workspace, name, (draft, old) => write(join(unpacked, to.hash), draft, to, old));
    }
    // Last, since one may be closed to writing.
    for (const { name, to } of innermostFirst) {
      if (isFolder(to) && to?.permissions !== undefined) await chmod(pathOf(workspace, name), to.permissions);
    }
  });
}

/** As private as it is to be, before anything goes into it. */
async function makeFolder(workspace: string, name: Name, { permissions }: Version): Promise<void> {
  makeFoldersFor(workspace, `${name}/`);
  if (permissions !== undefined) await chmod(pathOf(workspace, name), permissions | 0o700);
}

async function put(workspace: string, name: Name, fill: (draft: Buffer, old?: Stats) => Promise<void>): Promise<void> {
  const folder = foldersOf(name).at(-1) ?? '.';
  const draft = pathOf(workspace, `${folder}/${DRAFT}-${crypto.randomUUID().slice(0, 8)}`);
  const old = statOf(workspace, name);
  if (old?.isDirectory()) await removeEmpty(workspace, name);
  makeFoldersFor(workspace, name);
  try {
    await fill(draft, old?.isFile() ? old : undefined);
    await rename(draft, pathOf(workspace, name));
  } finally {
    await rm(draft, { force: true });
  }
}

/** If its permissions were not recorded, the file keeps those that it has, or gets the umask's. */
async function write(source: string, draft: Buffer, version: Version, old: Stats | undefined): Promise<void> {
  if (version.mode === LINK) return symlink(await readFile(source), draft);
  const adjusted = (permissions: number): number =>
    version.mode === EXECUTABLE ? withExecute(permissions) : permissions;
  const mode = version.permissions ?? (old && adjusted(old.mode & 0o666));
  const file = await open(draft, 'wx', mode ?? adjusted(0o666));
  try {
    if (mode !== undefined) await file.chmod(mode);
    // Only root can give a file away, and then it must, as in a container with a mounted workspace.
    if (old) await file.chown(old.uid, old.gid).catch(() => {});
    await writeFile(file, createReadStream(source));
    await file.sync();
  } finally {
    await file.close();
  }
}

/** Fails if there is any file in it. */
async function removeEmpty(workspace: string, folder: Name): Promise<void> {
  for (const entry of await readdir(pathOf(workspace, folder), 'latin1')) {
    if (statOf(workspace, `${folder}/${entry}`)?.isDirectory()) await removeEmpty(workspace, `${folder}/${entry}`);
  }
  await rmdir(pathOf(workspace, folder));
}
